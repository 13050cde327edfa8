"""What a camera_info says of a lens, and how its images become those of a pinhole camera."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np

from lmm3dp_core.errors import unknown_name
from lmm3dp_core.geometry import Array, Pose

_FISHEYE = "equidistant"
_COEFFICIENTS = {
    "plumb_bob": (4, 5, 8),
    "rational_polynomial": (8, 12, 14),
    _FISHEYE: (4,),
}
_SAME_SURFACE = 0.03  # share of the depth
_MOST_SAMPLES = 4  # along a depth pixel's side


@dataclass(frozen=True)
class Lens:
    size: tuple[int, int]  # width, height
    matrix: tuple[float, ...]  # row by row
    model: str = ""
    distortion: tuple[float, ...] = ()  # empty: none

    @classmethod
    def of(cls, info: Any, rectified: bool = False) -> Self:
        """Of a CameraInfo of ROS 2, or of ROS 1 with its capitals. Raises ValueError."""

        def field(name: str) -> Array:
            return np.array(getattr(info, name if hasattr(info, name) else name.upper()), float)

        matrix = field("p").reshape(3, 4)[:, :3] if rectified else field("k").reshape(3, 3)
        if not (np.isfinite(matrix).all() and (matrix.diagonal() > 0).all()):
            raise ValueError("camera_info holds no focal length. Calibrate the camera")
        size, numbers = (info.width, info.height), tuple(matrix.ravel().tolist())
        if rectified or not (distortion := field("d")).any():
            return cls(size, numbers)
        model = info.distortion_model or "plumb_bob"
        if model not in _COEFFICIENTS:
            raise ValueError(unknown_name("distortion model", model, _COEFFICIENTS))
        if len(distortion) not in _COEFFICIENTS[model] or not np.isfinite(distortion).all():
            raise ValueError(f"camera_info's distortion does not fit {model}. Calibrate the camera")
        return cls(size, numbers, model, tuple(distortion.tolist()))

    @property
    def intrinsics(self) -> Array:
        return np.reshape(self.matrix, (3, 3))

    def undistorted(self, pixels: Array) -> Array:
        """Depth is never blended, which would put points between a thing and what is behind it."""
        if not self.distortion:
            return pixels
        blending = cv2.INTER_NEAREST if pixels.ndim == 2 else cv2.INTER_LINEAR
        return np.asarray(cv2.remap(pixels, *_sources(self), blending))


def aligned(depth: Array, own: Lens, color: Lens, in_color: Pose) -> Array:
    """Undistorted depth as the colour camera would measure it, given its own sensor's pose."""
    # Several samples a pixel, so that they leave no gaps in a finer image.
    factor = min(_MOST_SAMPLES, math.ceil(1.2 * color.matrix[0] / own.matrix[0]))
    blocky, smooth = (
        cv2.resize(depth, None, fx=factor, fy=factor, interpolation=blending)
        for blending in (cv2.INTER_NEAREST, cv2.INTER_LINEAR)
    )
    fine = np.where(np.abs(smooth - blocky) < _SAME_SURFACE * blocky, smooth, blocky)
    rows, columns = np.nonzero(fine)
    pixels = np.stack([(columns + 0.5) / factor - 0.5, (rows + 0.5) / factor - 0.5, 1 + 0 * rows])
    turn = color.intrinsics @ in_color.rotation.as_matrix() @ np.linalg.inv(own.intrinsics)
    x, y, z = turn @ pixels * fine[rows, columns] + (color.intrinsics @ in_color.position)[:, None]
    columns, rows = (np.rint(along / np.maximum(z, 1e-6)).astype(int) for along in (x, y))
    width, height = color.size
    seen = (z > 0) & (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    nearest = np.full(width * height, np.inf)
    np.minimum.at(nearest, (rows * width + columns)[seen], z[seen])
    return np.where(np.isfinite(nearest), nearest, 0).reshape(height, width).astype(np.float32)


@lru_cache(maxsize=8)
def _sources(lens: Lens) -> tuple[Array, Array]:
    """For each pixel of the pinhole's image, its column and its row in the lens's."""
    library: Any = cv2.fisheye if lens.model == _FISHEYE else cv2
    matrix, distortion = lens.intrinsics, np.array(lens.distortion)
    columns, rows = library.initUndistortRectifyMap(
        matrix, distortion, np.eye(3), matrix, lens.size, cv2.CV_32FC1
    )
    return columns, rows
