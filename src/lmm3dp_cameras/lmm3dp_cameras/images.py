"""From the messages of a camera driver to arrays. Takes rclpy's messages and rosbags' alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.image import image_to_cvimage

from lmm3dp_cameras.compression import unpack_color, unpack_depth
from lmm3dp_cameras.lens import Lens, aligned
from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import CameraFrame

COLOR_PIXEL_BYTES = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4}
DEPTH_PIXEL_BYTES = {"16UC1": 2, "mono16": 2, "32FC1": 4}
MILLIMETRE, SATURATED = 0.001, 65535


def to_frame(
    color: Any,
    depth: Any,
    info: Any,
    pose: Pose,
    depth_scale: float = MILLIMETRE,
    rectified: bool = False,
) -> CameraFrame:
    """Of two images that are aligned, and their CameraInfo. It is free of lens distortion."""
    pixels, metres = to_color(color), to_depth(depth, depth_scale)
    if not pixels.shape[:2] == metres.shape == (info.height, info.width):
        raise _bad(
            color,
            f"colour is {_size(pixels)}, depth {_size(metres)} and camera_info "
            f"{info.width}x{info.height}. Start the driver with align_depth.enable",
        )
    lens = lens_of(info, color, rectified)
    return CameraFrame(lens.undistorted(pixels), lens.undistorted(metres), lens.intrinsics, pose)


def to_unaligned_frame(
    color: Any,
    depth: Any,
    lens: Lens,
    depth_lens: Lens,
    depth_in_color: Pose,
    pose: Pose,
    depth_scale: float,
) -> CameraFrame:
    """The same, of depth that has a lens and a place of its own."""
    pixels, metres = to_color(color), to_depth(depth, depth_scale)
    for image, array, (width, height) in (
        (color, pixels, lens.size),
        (depth, metres, depth_lens.size),
    ):
        if array.shape[:2] != (height, width):
            raise _bad(image, f"it is {_size(array)}, and its camera_info {width}x{height}")
    metres = aligned(depth_lens.undistorted(metres), depth_lens, lens, depth_in_color)
    return CameraFrame(lens.undistorted(pixels), metres, lens.intrinsics, pose)


def lens_of(info: Any, image: Any, rectified: bool) -> Lens:
    with _naming(image):
        return Lens.of(info, rectified)


def to_color(image: Any) -> Array:
    """(height, width, 3) uint8, RGB, of an Image or a CompressedImage."""
    if hasattr(image, "format"):
        with _naming(image):
            return unpack_color(image)
    return np.asarray(image_to_cvimage(_without_padding(image, COLOR_PIXEL_BYTES), "rgb8"))


def to_depth(image: Any, scale: float = MILLIMETRE) -> Array:
    """(height, width) float32 metres; 0 where there is none.

    Floats are metres and counts are millimetres, unless `scale` says by how much they are not.
    """
    if hasattr(image, "format"):
        with _naming(image):
            depth = unpack_depth(image)
    else:
        depth = np.asarray(image_to_cvimage(_without_padding(image, DEPTH_PIXEL_BYTES)))
    if depth.dtype == np.uint16:
        return np.where(depth == SATURATED, 0, depth * scale).astype(np.float32)
    metres = np.where(np.isfinite(depth) & (depth > 0), depth, 0)
    return np.asarray(metres * (scale / MILLIMETRE), np.float32)


@contextmanager
def _naming(image: Any) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _bad(image, str(error)) from error


def _size(pixels: Array) -> str:
    return f"{pixels.shape[1]}x{pixels.shape[0]}"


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
