"""Fresh observations from the topics of the camera and robot drivers."""

from contextlib import ExitStack
from functools import partial

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from lmm3dp_cameras.images import to_frame
from lmm3dp_cameras.ros.capture import COLOR, Capture
from lmm3dp_cameras.transforms import look_up
from lmm3dp_core.advice import calibrate_advice
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_core.ros import STARTUP_TIMEOUT, read_robot_state, subscribed, wait_until
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.ros.messages import from_transform, seconds
from lmm3dp_core.settings import Settings, link_frame
from tf2_msgs.msg import TFMessage

TF_QOS = QoSProfile(depth=100)
TF_STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

DISCOVERY_TIME = 3.0
PATIENCE_IN_FRAMES = 10
MOVED = 0.02  # radians


class RosSensors:
    """Subscribes only while it observes. Call it from any thread but the one that spins.

    Unless `calibrated`, each frame's pose is in the camera's own link.
    """

    def __init__(self, node: Node, settings: Settings, calibrated: bool = True) -> None:
        self._node, self._settings, self._clock = node, settings, robot_clock(node)
        self._references = {
            name: settings.robot.base_frame if calibrated else link_frame(name)
            for name in settings.cameras
        }
        self._live: set[str] = set()
        self._first_joints: Array | None = None
        self._static: dict[str, TransformStamped] = {}
        node.create_subscription(
            TFMessage, "/tf_static", partial(_note_transforms, self._static), TF_STATIC_QOS
        )

    def wait_for_cameras(self) -> None:
        """Until each camera's driver has started."""
        for camera in self._settings.cameras.values():
            topic = f"{camera.namespace}/{COLOR}"
            if not wait_until(partial(self._node.count_publishers, topic), STARTUP_TIMEOUT):
                raise Lmm3dpError(
                    ErrorCode.CAMERA_UNAVAILABLE,
                    f"Nothing publishes {topic}. Start the camera's driver.",
                )

    def observe(self) -> Observation:
        """From images stamped after this call."""
        node, cameras = self._node, self._settings.cameras
        now = seconds(node.get_clock().now().to_msg())
        captures = {name: Capture(camera, now, self._clock) for name, camera in cameras.items()}
        moving: dict[str, TransformStamped] = {}
        with ExitStack() as stack:
            note_moving = partial(_note_transforms, moving)
            stack.enter_context(subscribed(node, TFMessage, "/tf", note_moving, TF_QOS))
            for capture in captures.values():
                capture.listen(node, stack)
            robot = read_robot_state(node, self._settings.robot)
            self._clock.wait_until(
                lambda: (
                    all(capture.complete() for capture in captures.values())
                    and all(self._locate(*each, moving) for each in captures.items())
                ),
                DISCOVERY_TIME + PATIENCE_IN_FRAMES / min(each.rate for each in cameras.values()),
            )
        frames = {name: self._frame(name, capture, moving) for name, capture in captures.items()}
        self._refuse_frozen(captures, robot.joints)
        return Observation(frames, robot)

    def _refuse_frozen(self, captures: dict[str, Capture], joints: Array) -> None:
        """A still image is a recording if the camera has never flickered, nor the arm moved."""
        if self._first_joints is None:
            self._first_joints = joints
        elif np.abs(joints - self._first_joints).max() > MOVED:
            self._live.update(captures)
        for name, capture in captures.items():
            if flickers := capture.flickers():
                self._live.add(name)
            elif flickers is False and name in self._live:
                raise capture.frozen()

    def _locate(
        self, name: str, capture: Capture, moving: dict[str, TransformStamped]
    ) -> Pose | None:
        tree = {
            child: (message.header.frame_id, from_transform(message.transform))
            for child, message in (self._static | moving).items()
        }
        return look_up(tree, capture.optical_frame, self._references[name])

    def _frame(
        self, name: str, capture: Capture, moving: dict[str, TransformStamped]
    ) -> CameraFrame:
        color, depth, info = capture.messages()
        pose = self._locate(name, capture, moving)
        if pose is None:
            raise Lmm3dpError(
                ErrorCode.CAMERA_UNAVAILABLE,
                f"No transform joins {capture.optical_frame} to {self._references[name]}. "
                f"{calibrate_advice()}, and check that the drivers publish /tf and /tf_static.",
            )
        return to_frame(color, depth, info, pose, self._settings.cameras[name].depth_scale)


def _note_transforms(by_child: dict[str, TransformStamped], message: TFMessage) -> None:
    by_child.update({transform.child_frame_id: transform for transform in message.transforms})
