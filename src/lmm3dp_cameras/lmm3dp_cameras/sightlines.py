"""Holds points against a depth image.

A point behind what the camera sees may just be hidden. One that the camera sees through is not
there. So only the second kind counts against a recording, and no viewpoint is at a disadvantage.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame

# The error of a good calibration, in metres and radians.
_SHIFT, _TURN = 0.005, np.radians(0.5)
_SURFACE_WIDTH, _SAMPLED_WIDTH = 160, 80  # pixels
_SEARCHED = 0.1
_RING = np.array([(np.sin(angle), np.cos(angle)) for angle in np.arange(8) * np.pi / 4])
_AROUND = np.vstack([(0, 0), _RING / 2, _RING])


@dataclass(frozen=True, eq=False)
class Gaps:
    """Of the points that a camera sees, or sees through."""

    metres: Array  # from the surface that it sees
    excess: Array  # the same, in what calibration error explains
    hidden: int  # how many others are in its view


class Sightlines:
    def __init__(self, frame: CameraFrame) -> None:
        self.frame = frame

    def samples(self) -> Array:
        """A few thousand of its points, (n, 3)."""
        return self._points(_SAMPLED_WIDTH)

    def slack(self, points: Array) -> Array:
        """How far a good calibration may misplace each."""
        return np.asarray(
            _SHIFT + _TURN * np.linalg.norm(points - self.frame.pose.position, axis=1)
        )

    def in_view(self, points: Array) -> Array:
        return self._inside(self._project(points)[0])

    def gaps(self, points: Array, slack: Array) -> Gaps:
        """`slack` is that of the points themselves."""
        pixels, distances = self._project(points)
        readings, focal = self._read(pixels), self.frame.intrinsics[0, 0]
        points, slack, pixels, distances, readings = (
            each[readings > 0] for each in (points, slack, pixels, distances, readings)
        )
        nearest = self._surface.query(points, distance_upper_bound=_SEARCHED)[0]
        metres = np.minimum(nearest, np.abs(readings - distances))
        spacing = distances * self._stride(_SURFACE_WIDTH) / focal
        explained = np.linalg.norm([slack, self.slack(points), spacing / 2], axis=0)
        # A face that is seen edge on has few pixels, so the rays beside a point must pass it too.
        around = pixels[:, None] + (focal * explained / distances)[:, None, None] * _AROUND
        told = (self._read(around).min(axis=1, initial=np.inf) > distances) | (metres < explained)
        return Gaps(metres[told], (metres / explained)[told], int((~told).sum()))

    @cached_property
    def _surface(self) -> KDTree:
        return KDTree(self._points(_SURFACE_WIDTH), balanced_tree=False)

    def _project(self, points: Array) -> tuple[Array, Array]:
        """The row and column of each, and its depth."""
        x, y, z = (self.frame.pose.inverse().apply(points) @ self.frame.intrinsics.T).T
        pixels = np.stack([y, x], axis=1) / np.maximum(z, 1e-6)[:, None]
        return np.where(z[:, None] > 1e-6, pixels, -1), z

    def _inside(self, pixels: Array) -> Array:
        return np.asarray(((pixels > -0.5) & (pixels + 0.5 < self.frame.depth.shape)).all(axis=-1))

    def _read(self, pixels: Array) -> Array:
        """0 outside the image."""
        inside = self._inside(pixels)
        whole = np.rint(pixels * inside[..., None]).astype(int)
        return np.asarray(self.frame.depth[whole[..., 0], whole[..., 1]] * inside)

    def _stride(self, width: int) -> int:
        return max(1, int(self.frame.depth.shape[1]) // width)

    def _points(self, width: int) -> Array:
        frame, stride = self.frame, self._stride(width)
        rows, columns = stride * np.argwhere(frame.depth[::stride, ::stride]).T
        pixels = np.c_[columns, rows, np.ones(len(rows))] * frame.depth[rows, columns, None]
        return frame.pose.apply(pixels @ np.linalg.inv(frame.intrinsics).T)


def thinned(points: Array, spacing: float = 0.01) -> Array:
    """One to a cube, so that a surface counts by its area and not by how near it is."""
    cubes = np.floor(points / spacing).astype(np.int64) @ [1 << 40, 1 << 20, 1]
    return np.asarray(points[np.unique(cubes, return_index=True)[1]])
