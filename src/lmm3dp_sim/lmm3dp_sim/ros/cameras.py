"""What a `realsense2_camera` node publishes, and the calibration beside it."""

import time

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.ros.messages import to_bytes, to_transform_stamped
from lmm3dp_core.settings import CameraSettings, Settings
from lmm3dp_sim.cameras import Cameras
from tf2_msgs.msg import TFMessage

# A camera's link has x forward and z up; its optical frame has z forward and y down.
OPTICAL_IN_LINK = Pose.from_xyzw([0, 0, 0], [-0.5, 0.5, -0.5, 0.5])


class CameraDriver:
    """Renders at the camera's rate, and only while someone subscribes."""

    def __init__(self, node: Node, cameras: Cameras, name: str, settings: CameraSettings) -> None:
        self._node, self._cameras, self._name = node, cameras, name
        self._period, self._due = 1 / settings.rate, 0.0
        color, depth = (f"{settings.namespace}/{s}" for s in ("color", "aligned_depth_to_color"))
        self._color = node.create_publisher(Image, f"{color}/image_raw", 2)
        self._depth = node.create_publisher(Image, f"{depth}/image_raw", 2)
        self._infos = [
            node.create_publisher(CameraInfo, f"{stream}/camera_info", 2)
            for stream in (color, depth)
        ]

    def publish_if_due(self) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        self._due = max(self._due + self._period, now + self._period / 2)
        if not any(p.get_subscription_count() for p in (self._color, self._depth, *self._infos)):
            return
        stamp = self._node.get_clock().now().to_msg()
        header = Header(stamp=stamp, frame_id=_optical_frame(self._name))
        frame = self._cameras.capture(self._name)
        for publisher in self._infos:
            publisher.publish(_camera_info(header, frame.intrinsics, *frame.depth.shape))
        self._color.publish(_image(header, frame.color, "rgb8"))
        self._depth.publish(_image(header, np.round(frame.depth * 1000).astype("<u2"), "16UC1"))


def publish_calibration(node: Node, cameras: Cameras, settings: Settings) -> None:
    """Each camera's link in its mount, as calibrated, and its optical frame in that link."""
    mounts = {"front": settings.robot.base_frame, "wrist": settings.robot.hand_frame}
    stamp = node.get_clock().now().to_msg()
    transforms: list[TransformStamped] = []
    for name in settings.cameras:
        link, link_pose = f"{name}_link", cameras.calibration(name) @ OPTICAL_IN_LINK.inverse()
        transforms += [
            to_transform_stamped(link_pose, mounts[name], link, stamp),
            to_transform_stamped(OPTICAL_IN_LINK, link, _optical_frame(name), stamp),
        ]
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(TFMessage, "/tf_static", latched).publish(
        TFMessage(transforms=transforms)
    )


def _optical_frame(name: str) -> str:
    return f"{name}_color_optical_frame"


def _image(header: Header, pixels: Array, encoding: str) -> Image:
    height, width = pixels.shape[:2]
    image = Image(header=header, height=height, width=width, encoding=encoding)
    image.step, image.data = pixels.nbytes // height, to_bytes(pixels)
    return image


def _camera_info(header: Header, intrinsics: Array, height: int, width: int) -> CameraInfo:
    return CameraInfo(
        header=header,
        height=height,
        width=width,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=intrinsics.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[intrinsics, np.zeros(3)].ravel(),
    )
