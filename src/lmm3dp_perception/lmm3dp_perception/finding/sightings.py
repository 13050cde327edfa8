"""Where a thing is in space, and in each camera's image."""

import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_core.scene import Sighting

_STRAY_SHARE = 0.02
_HIDDEN = 0.03  # a point further than this from what a camera sees is hidden from it
_MIN_SEEN = 0.1  # of its points, for a camera to show a thing


def sighting(name: str, place: str, points: Array, observation: Observation) -> Sighting:
    """`points` (n, 3) are in the base frame."""
    low, high = np.quantile(points, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0)
    boxes = {}
    for camera, frame in observation.frames.items():
        if len(pixels := pixels_of(frame, points)) > _MIN_SEEN * len(points):
            (top, left), (bottom, right) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
            boxes[camera] = left, top, right + 1, bottom + 1
    centre, size = tuple(((low + high) / 2).tolist()), tuple((high - low).tolist())
    return Sighting(name, place, centre, size, boxes)


def pixels_of(frame: CameraFrame, points: Array) -> Array:
    """The rows and columns (n, 2) of those of the points that the camera sees."""
    local = frame.pose.inverse().apply(points)
    local = local[local[:, 2] > 0]
    pixels = ((local / local[:, 2:]) @ frame.intrinsics.T)[:, [1, 0]].round()
    inside = ((pixels >= 0) & (pixels < frame.depth.shape)).all(axis=1)
    pixels, depths = pixels[inside].astype(int), local[inside, 2]
    return np.asarray(pixels[np.abs(frame.depth[tuple(pixels.T)] - depths) < _HIDDEN])


def points_of(frame: CameraFrame, shown: Array) -> Array:
    """Those (n, 3), in the base frame, of the pixels of a mask that have depth."""
    rows, columns = np.nonzero(shown & np.isfinite(frame.depth) & (frame.depth > 0))
    rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(frame.intrinsics).T
    return frame.pose.apply(rays * frame.depth[rows, columns, None])
