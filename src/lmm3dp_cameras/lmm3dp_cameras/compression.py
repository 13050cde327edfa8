"""Unpacks the images of image_transport's `compressed` and `compressedDepth` topics."""

import struct
from typing import Any

import cv2
import numpy as np

from lmm3dp_core.geometry import Array

# An enum, and the two numbers that turn an inverse depth back into metres.
_DEPTH_HEADER, _RVL_HEADER = struct.Struct("<iff"), struct.Struct("<II")
_MAX_PIXELS = 50_000_000


def unpack_color(image: Any) -> Array:
    """(height, width, 3) uint8, RGB. Raises ValueError."""
    pixels = _decoded(bytes(image.data), cv2.IMREAD_COLOR)
    # The publisher hands its codec BGR, unless the format says otherwise.
    return pixels if "compressed rgb" in image.format else pixels[..., ::-1].copy()


def unpack_depth(image: Any) -> Array:
    """As it was published: uint16 counts, or float32 metres. Raises ValueError."""
    data = bytes(image.data)
    if "compressedDepth" not in image.format:
        return _lossless(_decoded(data, cv2.IMREAD_UNCHANGED), image.format)
    if len(data) <= _DEPTH_HEADER.size + _RVL_HEADER.size:
        raise ValueError("the compressed depth is empty")
    (_, scale, shift), body = _DEPTH_HEADER.unpack_from(data), data[_DEPTH_HEADER.size :]
    counts = _from_rvl(body) if "rvl" in image.format else _decoded(body, cv2.IMREAD_UNCHANGED)
    counts = _lossless(counts, image.format)
    if not image.format.startswith("32F"):
        return counts
    metres = np.zeros(counts.shape, np.float32)
    return np.divide(scale, counts - shift, out=metres, where=counts > max(shift, 0))


def _decoded(data: bytes, flags: int) -> Array:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if data else None
    if pixels is None:
        raise ValueError("the compressed data is no image. Record the raw topic")
    return np.asarray(pixels)


def _lossless(depth: Array, form: str) -> Array:
    if depth.ndim != 2 or depth.dtype not in (np.uint16, np.float32):
        raise ValueError(f"{form!r} has lost the depth. Record compressedDepth, or the raw topic")
    return depth


def _from_rvl(data: bytes) -> Array:
    """Wilson's code: a count of empty pixels, a count of others, their differences, and again."""
    width, height = _RVL_HEADER.unpack_from(data)
    if not 0 < width * height <= _MAX_PIXELS:
        raise ValueError(f"the compressed depth claims to be {width}x{height}")
    numbers = _rvl_numbers(data[_RVL_HEADER.size :])
    depth, pixel, at, last = np.zeros(width * height, np.uint16), 0, 0, 0
    while pixel < depth.size:
        if at + 2 > len(numbers):
            raise ValueError("the compressed depth is cut off")
        pixel, count = pixel + int(numbers[at]), int(numbers[at + 1])
        steps = numbers[at + 2 : at + 2 + count]
        if len(steps) < count or pixel + count > depth.size:
            raise ValueError("the compressed depth does not fit its size")
        run = last + np.cumsum((steps >> 1) ^ -(steps & 1))
        depth[pixel : pixel + count] = run
        pixel, at, last = pixel + count, at + 2 + count, run[-1] if count else last
    return depth.reshape(height, width)


def _rvl_numbers(data: bytes) -> Array:
    """Each is a row of nibbles, lowest first: three bits of it, and one for whether more follow."""
    words = np.frombuffer(data, "<u4", len(data) // 4).astype(np.int64)
    nibbles = (words[:, None] >> np.arange(28, -1, -4) & 15).ravel()
    is_first = np.r_[True, nibbles[:-1] < 8][: len(nibbles)]
    starts = np.flatnonzero(is_first)
    places = np.arange(len(nibbles)) - starts[is_first.cumsum() - 1]
    return np.asarray(np.add.reduceat((nibbles & 7) << 3 * np.minimum(places, 10), starts))
