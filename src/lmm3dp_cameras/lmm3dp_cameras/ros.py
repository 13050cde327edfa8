"""Fresh observations from the topics of the camera and robot drivers."""

from collections import deque
from contextlib import ExitStack
from functools import partial
from itertools import product

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from lmm3dp_cameras.images import to_frame
from lmm3dp_cameras.transforms import look_up
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_core.ros import STARTUP_TIMEOUT, read_robot_state, subscribed, wait_until
from lmm3dp_core.ros.messages import from_transform, seconds
from lmm3dp_core.settings import CameraSettings, Settings
from tf2_msgs.msg import TFMessage

COLOR, DEPTH, INFO = "color/image_raw", "aligned_depth_to_color/image_raw", "color/camera_info"
# Reliable where the driver is: best effort drops images larger than a shared-memory segment.
IMAGE_QOS = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_AVAILABLE)
TF_QOS = QoSProfile(depth=100)
TF_STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

DISCOVERY_TIME = 3.0
PATIENCE_IN_FRAMES = 10


class RosSensors:
    """Subscribes only while it observes. Call it from any thread but the one that spins."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self._node, self._settings = node, settings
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
        captures = {name: _Capture(camera, now) for name, camera in cameras.items()}
        moving: dict[str, TransformStamped] = {}
        with ExitStack() as stack:
            note_moving = partial(_note_transforms, moving)
            stack.enter_context(subscribed(node, TFMessage, "/tf", note_moving, TF_QOS))
            for capture in captures.values():
                capture.listen(node, stack)
            robot = read_robot_state(node, self._settings.robot)
            wait_until(
                lambda: (
                    all(capture.complete() for capture in captures.values())
                    and all(self._locate(capture, moving) for capture in captures.values())
                ),
                DISCOVERY_TIME + PATIENCE_IN_FRAMES / min(each.rate for each in cameras.values()),
            )
        frames = {name: self._frame(capture, moving) for name, capture in captures.items()}
        return Observation(frames, robot)

    def _locate(self, capture: "_Capture", moving: dict[str, TransformStamped]) -> Pose | None:
        tree = {
            child: (message.header.frame_id, from_transform(message.transform))
            for child, message in (self._static | moving).items()
        }
        return look_up(tree, capture.optical_frame, self._settings.robot.base_frame)

    def _frame(self, capture: "_Capture", moving: dict[str, TransformStamped]) -> CameraFrame:
        color, depth, info = capture.messages()
        pose = self._locate(capture, moving)
        if pose is None:
            raise Lmm3dpError(
                ErrorCode.CAMERA_UNAVAILABLE,
                f"No transform joins {capture.optical_frame} to {self._settings.robot.base_frame}. "
                "Publish the camera's calibration on /tf_static, and the arm's links on /tf.",
            )
        return to_frame(color, depth, info, pose)


class _Capture:
    """Waits for one camera's colour and depth of the same moment, and for its intrinsics."""

    def __init__(self, camera: CameraSettings, not_before: float) -> None:
        self._camera, self._not_before = camera, not_before
        self._fresh: dict[str, deque[Image]] = {COLOR: deque(maxlen=5), DEPTH: deque(maxlen=5)}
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
        return self._pair is not None and self._info is not None

    def messages(self) -> tuple[Image, Image, CameraInfo]:
        if self._pair is not None and self._info is not None:
            return *self._pair, self._info
        silent = [topic for topic, got in (*self._fresh.items(), (INFO, self._info)) if not got]
        problem = (
            f"nothing new on {', '.join(silent)}. Check the driver, and its machine's clock"
            if silent
            else "colour and depth are not in step. Start the driver with enable_sync"
        )
        raise Lmm3dpError(ErrorCode.CAMERA_UNAVAILABLE, f"{self._camera.namespace}: {problem}.")

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_image(self, topic: str, image: Image) -> None:
        if seconds(image.header.stamp) < self._not_before:
            return
        self._fresh[topic].append(image)
        for color, depth in product(self._fresh[COLOR], self._fresh[DEPTH]):
            apart = abs(seconds(color.header.stamp) - seconds(depth.header.stamp))
            if apart <= 0.5 / self._camera.rate:
                self._pair = color, depth


def _note_transforms(by_child: dict[str, TransformStamped], message: TFMessage) -> None:
    by_child.update({transform.child_frame_id: transform for transform in message.transforms})
