"""From the messages of a camera driver to arrays. Takes rclpy's messages and rosbags' alike."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.image import image_to_cvimage

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import CameraFrame

COLOR_PIXEL_BYTES = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4}
DEPTH_PIXEL_BYTES = {"16UC1": 2, "32FC1": 4}
SATURATED_MILLIMETRES = 65535


def to_frame(color: Any, depth: Any, info: Any, pose: Pose) -> CameraFrame:
    """Of two Images and a CameraInfo."""
    if len({(message.width, message.height) for message in (color, depth, info)}) > 1:
        raise _bad(
            color,
            f"colour is {color.width}x{color.height}, depth {depth.width}x{depth.height} and "
            f"camera_info {info.width}x{info.height}. Start the driver with align_depth.enable",
        )
    intrinsics = np.array(info.k, float).reshape(3, 3)
    if not (np.isfinite(intrinsics).all() and (intrinsics.diagonal() > 0).all()):
        raise _bad(color, "camera_info holds no focal length. Calibrate the camera")
    return CameraFrame(to_color(color), to_depth(depth), intrinsics, pose)


def to_color(image: Any) -> Array:
    """(height, width, 3) uint8, RGB."""
    return np.asarray(image_to_cvimage(_without_padding(image, COLOR_PIXEL_BYTES), "rgb8"))


def to_depth(image: Any) -> Array:
    """(height, width) float32 metres; 0 where there is none."""
    depth = np.asarray(image_to_cvimage(_without_padding(image, DEPTH_PIXEL_BYTES)))
    if depth.dtype == np.uint16:
        return np.where(depth == SATURATED_MILLIMETRES, 0, depth / 1000).astype(np.float32)
    return np.where(np.isfinite(depth) & (depth > 0), depth, 0).astype(np.float32)


def _without_padding(image: Any, pixel_bytes: dict[str, int]) -> Any:
    """rosbags-image ignores `step`."""
    if image.encoding not in pixel_bytes:
        raise _bad(image, unknown_name("encoding", image.encoding, pixel_bytes))
    row_bytes = image.width * pixel_bytes[image.encoding]
    if not 0 < row_bytes <= image.step or not 0 < len(image.data) == image.step * image.height:
        raise _bad(image, "the data does not fit the image's size. Check the camera's driver")
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    return SimpleNamespace(
        width=image.width,
        height=image.height,
        encoding=image.encoding,
        is_bigendian=image.is_bigendian,
        data=rows[:, :row_bytes].copy(),
    )


def _bad(image: Any, problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_FRAME, f"Image of {image.header.frame_id}: {problem}.")
