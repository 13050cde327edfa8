"""The simulator's state, as boxes, joints, regions and goals. For the demonstrator alone."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from lmm3dp_core.geometry import Array, Pose

_SPACING = 0.01


@dataclass(frozen=True, eq=False)
class Joint:
    kind: str  # slide or hinge
    anchor: Array
    axis: Array
    value: float
    boxes: Array  # (n, 8, 3) the corners of what it moves


@dataclass(frozen=True, eq=False)
class Thing:
    movable: bool
    pose: Pose
    boxes: Array  # (n, 8, 3)
    joints: dict[str, Joint]
    ranges: dict[str, list[float]]  # the joint values that count as open, on, and so forth


@dataclass(frozen=True, eq=False)
class Region:
    pose: Pose
    half_size: Array
    owner: str | None  # None: the table
    joints: list[str]


@dataclass(frozen=True, eq=False)
class Truth:
    goals: list[list[str]]  # each a predicate and its arguments
    things: dict[str, Thing]
    regions: dict[str, Region]

    @classmethod
    def of(cls, reply: dict[str, Any]) -> "Truth":
        things = {name: _thing(**thing) for name, thing in reply["things"].items()}
        regions = {name: _region(**region) for name, region in reply["regions"].items()}
        return cls(reply["goals"], things, regions)

    def points_without(self, name: str) -> Array:
        others = (thing for other, thing in self.things.items() if other != name)
        return np.concatenate([fill(thing.boxes) for thing in others if len(thing.boxes)])


def fill(boxes: Array) -> Array:
    """Points (n, 3) throughout the boxes, at most 1 cm apart."""
    points = []
    for corners in boxes:
        edges = corners[[4, 2, 1]] - corners[0]
        counts = np.linalg.norm(edges, axis=1) // _SPACING + 2
        shares = np.array(list(product(*(np.linspace(0, 1, int(count)) for count in counts))))
        points.append(corners[0] + shares @ edges)
    return np.concatenate(points)


def _thing(movable: bool, pose: Any, boxes: Any, joints: Any, ranges: Any) -> Thing:
    parts = {name: _joint(**joint) for name, joint in joints.items()}
    return Thing(movable, Pose.from_matrix(np.array(pose)), np.array(boxes), parts, ranges)


def _joint(kind: str, anchor: Any, axis: Any, value: float, boxes: Any) -> Joint:
    return Joint(kind, np.array(anchor), np.array(axis), value, np.array(boxes))


def _region(pose: Any, half_size: Any, owner: str | None, joints: list[str]) -> Region:
    return Region(Pose.from_matrix(np.array(pose)), np.array(half_size), owner, joints)
