"""The rectangle that something covers, seen from above."""

from dataclasses import dataclass

import numpy as np

from lmm3dp_core.geometry import Array

_STRAY_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Outline:
    centre: Array  # (2,)
    axes: Array  # (2, 2), a unit vector in each row
    half: Array  # (2,) half its length along each

    @classmethod
    def around(cls, points: Array, yaw: float | None = None) -> "Outline":
        """The least rectangle around all but a few stray points."""
        yaws = np.radians(np.arange(90)) if yaw is None else np.array([yaw])
        cos, sin = np.cos(yaws), np.sin(yaws)
        frames = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
        low, high = np.quantile(frames @ points[:, :2].T, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=2)
        best = (high - low).prod(axis=1).argmin()
        return cls((low + high)[best] / 2 @ frames[best], frames[best], (high - low)[best] / 2)

    def beyond(self, points: Array) -> Array:
        """How far outside it each point lies; negative inside."""
        local = (points[..., :2] - self.centre) @ self.axes.T
        return np.asarray((np.abs(local) - self.half).max(axis=-1))

    def sides(self) -> list["Side"]:
        return [
            Side(self.centre + sign * self.half[i] * axis, sign * axis, *self.half[[1 - i, i]] * 2)
            for i, axis in enumerate(self.axes)
            for sign in (1, -1)
        ]


@dataclass(frozen=True, eq=False)
class Side:
    middle: Array
    outward: Array
    width: float
    depth: float  # of the rectangle behind it

    def locate(self, points: Array) -> tuple[Array, Array]:
        """How far each point is along it from its middle, and how far in front of it."""
        offsets = points[..., :2] - self.middle
        return offsets @ [-self.outward[1], self.outward[0]], offsets @ self.outward
