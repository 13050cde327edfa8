"""The cameras' pictures and the 3D view, each with how old it is."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import PIL.Image
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image

from lmm3dp_cameras.images import to_color
from lmm3dp_cameras.ros import COLOR, IMAGE_QOS, RosSensors
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import subscribed
from lmm3dp_core.ros.messages import from_pose, seconds
from lmm3dp_core.ros.robot_state import fresh_joints
from lmm3dp_core.settings import CameraSettings, Settings
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_web.browser_view import BrowserView
from lmm3dp_web.site import Attention, Site

FRAME_PERIOD, PICTURE_PERIOD, CLOUD_PERIOD = 0.1, 0.2, 3.0
STALE_AFTER = 3.0  # seconds past the time at which news was due
WIDEST, QUALITY = 848, 75


class Camera:
    def __init__(self, node: Node, settings: CameraSettings, site: Site, seen: Attention) -> None:
        self._node, self._settings, self._site, self._seen = node, settings, site, seen
        self.jpeg: bytes | None = None
        self._data, self._stamp, self._size = b"", 0.0, (0, 0)
        self._arrived, self._problem = 0.0, ""
        site.repeat(self._listen, PICTURE_PERIOD, seen)

    def state(self) -> dict[str, Any]:
        overdue = _overdue(self._arrived, 1 / self._settings.rate)
        stale = overdue and f"{overdue} {self._problem}".strip()
        return {"taken": self._arrived, "size": self._size, "stale": stale}

    def _listen(self) -> None:
        topic = f"{self._settings.namespace}/{COLOR}"
        keep = partial(setattr, self, "_data")  # unread, as most frames are never shown
        with subscribed(self._node, Image, topic, keep, IMAGE_QOS, raw=True):
            while self._seen() and not self._site.closing.wait(PICTURE_PERIOD):
                data, self._data = self._data, b""
                if data:
                    self._take(deserialize_message(data, Image))
        self._data = b""

    def _take(self, image: Image) -> None:
        before, self._stamp = self._stamp, seconds(image.header.stamp)
        if before and before == self._stamp:  # a frozen driver repeats its last message
            return
        try:
            picture = PIL.Image.fromarray(to_color(image))
        except Lmm3dpError as error:
            self._problem = str(error)
            return
        self._size, buffer = picture.size, io.BytesIO()
        picture.thumbnail((WIDEST, WIDEST))
        picture.save(buffer, "JPEG", quality=QUALITY)
        self.jpeg, self._arrived, self._problem = buffer.getvalue(), time.time(), ""


def show_cameras(node: Node, settings: Settings, site: Site) -> None:
    """For static/cameras.js."""
    seen = Attention()
    cameras = {name: Camera(node, each, site, seen) for name, each in settings.cameras.items()}

    def state() -> dict[str, Any]:
        seen.renew()
        return {name: camera.state() for name, camera in cameras.items()}

    def picture(name: str) -> bytes | None:
        return cameras[name].jpeg if name in cameras else None

    site.state("cameras/state", state)
    site.data("cameras/picture", picture, "image/jpeg")


class LiveScene:
    def __init__(
        self, node: Node, settings: Settings, site: Site, skill_is_running: Callable[[], bool]
    ) -> None:
        self._node, self._settings, self._site = node, settings, site
        self._skill_is_running = skill_is_running
        self._view = BrowserView(site, settings.robot)
        self._sensors, self._robot = RosSensors(node, settings), RobotModel(settings.robot)
        self._positions: dict[str, float] = {}
        self._keyframe: Pose | None = None
        self._arm_heard, self._cloud_made, self._problem = 0.0, 0.0, ""
        site.repeat(self._follow_arm, FRAME_PERIOD, self._view.watched)
        if settings.cameras:
            site.repeat(self._show_cloud, CLOUD_PERIOD, self._view.watched)

    def state(self) -> dict[str, str]:
        stale = []
        if overdue := _overdue(self._arm_heard, FRAME_PERIOD):
            stale.append(f"The arm: {overdue}")
        overdue = _overdue(self._cloud_made, 3 * CLOUD_PERIOD)
        if self._settings.cameras and (overdue or self._problem):
            stale.append(f"The cloud: {overdue or 'Stale.'} {self._problem}".strip())
        return {"scene_stale": " ".join(stale)}

    def _follow_arm(self) -> None:
        node, robot = self._node, self._settings.robot
        names = robot.joints + robot.finger_joints
        self._keyframe = None
        with (
            fresh_joints(node, robot, self._note_joints),
            subscribed(node, PoseStamped, "/policy/next_pose", self._note_keyframe, 1),
        ):
            while self._view.watched() and not self._site.closing.wait(FRAME_PERIOD):
                if self._positions.keys() >= set(names):
                    values = np.array([self._positions[name] for name in names])
                    self._view.show_robot(robot.state(values[:-2], values[-2:].sum()))
                if not self._skill_is_running():
                    self._keyframe = None
                self._view.show_gripper(self._keyframe)

    def _note_joints(self, positions: dict[str, float]) -> None:
        self._positions.update(positions)
        if self._settings.robot.joints[0] in positions:
            self._arm_heard = time.time()

    def _note_keyframe(self, message: PoseStamped) -> None:
        with suppress(Lmm3dpError):  # the executor refuses such a pose, by name
            self._keyframe = from_pose(message.pose)

    def _show_cloud(self) -> None:
        try:
            cloud = build_cloud(self._sensors.observe(), self._settings.workspace, self._robot)
        except Lmm3dpError as error:
            self._problem = str(error)
            return
        self._view.show_cloud(cloud.points, cloud.colors)
        self._cloud_made, self._problem = time.time(), ""


def _overdue(latest: float, period: float) -> str:
    """Empty while what came at `latest` still counts as the present."""
    if not latest:
        return "Nothing has come yet."
    age = time.time() - latest
    return f"Stale, {age:.0f} s old." if age > period + STALE_AFTER else ""
