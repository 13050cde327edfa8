"""A timed path of the hand, as in pouring, wiping or stirring, that can be begun anywhere."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator
from scipy.spatial.transform import Rotation, Slerp

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import StrictModel
from lmm3dp_core.geometry import HALF_TURN, Array, Pose

MAX_SECONDS = 80  # so that it ends, with its search for a surface, before a move times out
MAX_SAMPLES = 4000

_TRAVELS = 0.05  # from its start to its end, seen from above
_SWIVEL_TIME = 1.5
_STRETCH = 2  # how many times longer or shorter than shown such a stroke may become
_TILT_ALLOWED, _CLEARLY_BETTER = math.radians(30), math.radians(10)

Metres = Annotated[float, Field(ge=-5, le=5)]


@dataclass(frozen=True, eq=False)
class Stroke:
    """Its frame has its origin where it starts. Up is up, since what is poured falls down."""

    times: Array  # (n,) seconds, rising from 0
    positions: Array  # (n, 3) of the fingertips, the first at 0
    rotations: Rotation  # (n,) of the hand
    press: float = 0.0  # newtons to keep against a surface
    normal: Array = field(default_factory=lambda: np.array([0.0, 0.0, 1.0]))  # out of that surface
    sheds: float = 0.0  # newtons by which the hand's load gets lighter, as in pouring

    def at(self, times: Array) -> "Stroke":
        """Sampled anew."""
        times = np.clip(times, 0, self.times[-1])
        positions = np.stack([np.interp(times, self.times, axis) for axis in self.positions.T], 1)
        rotations = Slerp(self.times, self.rotations)(times)
        return replace(self, times=times, positions=positions, rotations=rotations)

    def turned(self, yaw: float) -> "Stroke":
        turn = Rotation.from_euler("z", yaw)
        positions, normal = turn.apply(self.positions), turn.apply(self.normal)
        return replace(self, positions=positions, rotations=turn * self.rotations, normal=normal)

    @property
    def is_on_the_spot(self) -> bool:
        """A pour may then be made towards another side, and a wipe with its tool turned."""
        if self.press:
            return bool(np.linalg.norm(self.positions[-1]) < _TRAVELS)
        return bool(np.hypot(*self.positions[:, :2].T).max() < _TRAVELS)

    def swivelled(self, angle: float) -> "Stroke":
        """The hand first turns, and turns back at the end. One that presses keeps its path."""
        if self.press:
            about_the_normal = Rotation.from_rotvec(angle * self.normal)
            turned = replace(self, rotations=about_the_normal * self.rotations)
        else:
            turned = self.turned(angle)
        ends = self.times[-1] + 2 * _SWIVEL_TIME
        return replace(
            self,
            times=np.r_[0, self.times + _SWIVEL_TIME, ends],
            positions=np.vstack([self.positions[0], turned.positions, self.positions[-1]]),
            rotations=Rotation.concatenate(
                [self.rotations[0], turned.rotations, self.rotations[-1]]
            ),
        )

    def facing(self, hand: Rotation, way: Array) -> "Stroke":
        """Turned about the vertical, for a hand that starts so turned and is to end `way` further.

        It is stretched along that way. One that ends where it began turns with the hand instead.
        """
        yaw, tilt = self._fit(hand)
        if tilt > _TILT_ALLOWED:
            raise Lmm3dpError(
                ErrorCode.UNREACHABLE,
                f"The hand is tilted {math.degrees(tilt):.0f} degrees from how the stroke was "
                "shown to start; show the skill from more places.",
            )
        own = self.positions[-1] * [1, 1, 0]
        shown, wanted = np.hypot(*own[:2]), np.hypot(*way[:2])
        if shown < _TRAVELS:
            return self.turned(yaw)
        length = np.clip(wanted, shown / _STRETCH, shown * _STRETCH)
        if abs(wanted - length) > _TRAVELS:
            raise Lmm3dpError(
                ErrorCode.UNREACHABLE,
                f"The stroke is to go {100 * wanted:.0f} cm, and was shown going "
                f"{100 * shown:.0f} cm; put its goal about that far away, in the cameras' view.",
            )
        if wanted < _TRAVELS / 2:
            return self.turned(yaw)
        longer = np.outer(self.positions @ own / shown**2, own) * (length / shown - 1)
        stretched = replace(self, positions=self.positions + longer)
        return stretched.turned(math.atan2(way[1], way[0]) - math.atan2(own[1], own[0]))

    def _fit(self, hand: Rotation) -> tuple[float, float]:
        """The yaw that brings its first rotation nearest to `hand`, and the angle that is left."""
        own, twin = (_yaw_onto(self.rotations[0], each) for each in (hand, hand * HALF_TURN))
        return twin if twin[1] < own[1] - _CLEARLY_BETTER else own

    def poses(self, start: Pose) -> list[Pose]:
        """In the base frame. The hand turns as it was shown to, from how it is at `start`."""
        rotations = self.rotations * self.rotations[0].inv() * start.rotation
        return [Pose(start.position + each, rotations[n]) for n, each in enumerate(self.positions)]


class StoredStroke(StrictModel):
    """A stroke in a file or a message, checked."""

    times: list[Annotated[float, Field(ge=0, le=MAX_SECONDS)]] = Field(
        min_length=2, max_length=MAX_SAMPLES
    )
    positions: list[tuple[Metres, Metres, Metres]]
    xyzw: list[tuple[float, float, float, float]]
    press: NonNegativeFloat = 0
    normal: tuple[float, float, float] = (0, 0, 1)
    sheds: NonNegativeFloat = 0

    @model_validator(mode="after")
    def _is_a_path(self) -> Self:
        if not len(self.times) == len(self.positions) == len(self.xyzw):
            raise ValueError("a stroke needs a position and a rotation for each time")
        if self.times[0] or any(self.positions[0]) or np.diff(self.times).min() < 1e-4:
            raise ValueError("a stroke starts at time 0 and position 0, and its times rise")
        if any(abs(math.hypot(*each) - 1) > 0.01 for each in (*self.xyzw, self.normal)):
            raise ValueError("a stroke's quaternions and its normal have a length of 1")
        return self

    @classmethod
    def of(cls, stroke: Stroke) -> Self:
        return cls(
            times=stroke.times.round(5).tolist(),
            positions=stroke.positions.round(5).tolist(),
            xyzw=stroke.rotations.as_quat().round(5).tolist(),
            press=stroke.press,
            normal=stroke.normal.tolist(),
            sheds=stroke.sheds,
        )

    def stroke(self) -> Stroke:
        times, positions, normal = map(np.array, (self.times, self.positions, self.normal))
        rotations = Rotation.from_quat(self.xyzw)
        return Stroke(times, positions, rotations, self.press, normal, self.sheds)


def _yaw_onto(shown: Rotation, hand: Rotation) -> tuple[float, float]:
    change = hand * shown.inv()
    matrix = change.as_matrix()
    yaw = math.atan2(matrix[1, 0] - matrix[0, 1], matrix[0, 0] + matrix[1, 1])
    return yaw, float((Rotation.from_euler("z", -yaw) * change).magnitude())
