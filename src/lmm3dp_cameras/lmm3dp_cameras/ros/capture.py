"""One fresh frame of one camera."""

from collections import deque
from contextlib import ExitStack
from functools import partial
from itertools import product

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.robot_clock import RobotClock
from lmm3dp_core.ros import subscribed
from lmm3dp_core.ros.messages import seconds
from lmm3dp_core.settings import CameraSettings

COLOR, DEPTH, INFO = "color/image_raw", "aligned_depth_to_color/image_raw", "color/camera_info"
# Reliable where the driver is: best effort drops images larger than a shared-memory segment.
IMAGE_QOS = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_AVAILABLE)


class Capture:
    """Waits for colour and depth of the same moment, and for the intrinsics."""

    def __init__(self, camera: CameraSettings, not_before: float, clock: RobotClock) -> None:
        self._camera, self._not_before, self._clock = camera, not_before, clock
        self._fresh: dict[str, deque[Image]] = {COLOR: deque(maxlen=5), DEPTH: deque(maxlen=5)}
        self._old_stamps: list[float] = []
        self._pair: tuple[Image, Image] | None = None
        self._info: CameraInfo | None = None

    @property
    def optical_frame(self) -> str:
        return str(self.messages()[0].header.frame_id)

    def listen(self, node: Node, stack: ExitStack) -> None:
        for message_type, topic, callback in (
            (CameraInfo, INFO, self._on_info),
            (Image, DEPTH, partial(self._on_image, DEPTH)),
            (Image, COLOR, partial(self._on_image, COLOR)),
        ):
            name = f"{self._camera.namespace}/{topic}"
            stack.enter_context(subscribed(node, message_type, name, callback, IMAGE_QOS))

    def complete(self) -> bool:
        return self._pair is not None and self._info is not None and len(self._fresh[DEPTH]) > 1

    def flickers(self) -> bool | None:
        """Whether the last two depth images differ, as a live sensor's do. None: no telling."""
        *earlier, last = self._fresh[DEPTH]
        if not earlier or not np.frombuffer(last.data, np.uint8).any():
            return None
        return bool(earlier[-1].data != last.data)

    def messages(self) -> tuple[Image, Image, CameraInfo]:
        if self._pair is not None and self._info is not None:
            return *self._pair, self._info
        if len(set(self._old_stamps)) < len(self._old_stamps):
            raise self.frozen()
        silent = [topic for topic, got in (*self._fresh.items(), (INFO, self._info)) if not got]
        advice = self._clock.advice("Check the driver, and its machine's clock.")
        problem = (
            f"nothing new on {', '.join(silent)}. {advice}"
            if silent
            else "colour and depth are not in step. Start the driver with enable_sync."
        )
        raise Lmm3dpError(ErrorCode.CAMERA_UNAVAILABLE, f"{self._camera.namespace}: {problem}")

    def frozen(self) -> Lmm3dpError:
        return Lmm3dpError(
            ErrorCode.CAMERA_FROZEN,
            f"{self._camera.namespace} sends the same image again and again. Plug the camera in "
            "anew, or restart its driver.",
        )

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_image(self, topic: str, image: Image) -> None:
        if (stamp := seconds(image.header.stamp)) < self._not_before:
            if topic == COLOR:
                self._old_stamps.append(stamp)
            return
        self._fresh[topic].append(image)
        for color, depth in product(self._fresh[COLOR], self._fresh[DEPTH]):
            apart = abs(seconds(color.header.stamp) - seconds(depth.header.stamp))
            if apart <= 0.5 / self._camera.rate:
                self._pair = color, depth
