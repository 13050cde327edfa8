"""Where the demonstrator takes hold of things, by their shape.

The grasps follow from rules and not from sampling, so that a task's demonstrations agree.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import HAND_DOWN, Array, Pose, nearest_twin
from lmm3dp_evaluation.libero.truth import Joint, Thing, fill

UP, FORWARD, LEFT = np.eye(3)[[2, 0, 1]]

_WIDEST, _FLATTEST = 0.065, 0.025  # of what the fingers span, and of a rim that they can pinch
_SLENDER = 3  # times as tall as wide
# LIBERO's finger pads end at our fingertips' point, so that goes past what they should hold.
_DEPTH, _RIM_DEPTH, _ABOVE_SUPPORT = 0.012, 0.022, 0.007
# A hand that leans back to the robot passes under an open drawer.
_RIM_LEAN = np.radians(22)
# From the side and a little from the front, where the wrist has room to lay a bottle down.
_NECK_HEIGHT, _NECK_LEAN, _NECK_BEARING = 0.75, np.radians(68), np.radians(105)
# Pitched enough to clear the table, and little enough to clear the handle above.
_HANDLE_PITCH, _HANDLE_DEPTH = np.radians(18), 0.008
# Near the base an upright hand straightens the wrist, where LIBERO's controller wanders.
_KNOB_LEAN = np.radians(25)
_HAND_ROOM = 0.1


def hand(approach: Array, closing: Array) -> Rotation:
    closing = unit(closing - (closing @ approach) * approach)
    rotation = Rotation.from_matrix(np.c_[np.cross(closing, approach), closing, approach])
    return nearest_twin(rotation, HAND_DOWN)


def unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector))


def can_lift(thing: Thing) -> bool:
    _, width, height = _size(thing)
    return bool(width < _WIDEST or height > _FLATTEST)


def is_slender(thing: Thing) -> bool:
    length, _, height = _size(thing)
    return bool(height > _SLENDER * length)


def grasp(thing: Thing, others: Array) -> Pose:
    """A bottle by its neck, a narrow thing from above, and a wide one by its rim."""
    corners = thing.boxes.reshape(-1, 3)
    low, high = corners.min(axis=0), corners.max(axis=0)
    middle, (_, width, height) = (low + high) / 2, _size(thing)
    if is_slender(thing):
        neck = np.r_[middle[:2], low[2] + _NECK_HEIGHT * height]
        side = _freer_side(neck, others)
        level = np.cos(_NECK_BEARING) * FORWARD - np.sin(_NECK_BEARING) * side
        approach = np.sin(_NECK_LEAN) * level - np.cos(_NECK_LEAN) * UP
        return Pose(neck + _DEPTH * approach, hand(approach, np.cross(UP, level)))
    if width < _WIDEST:
        level = max(high[2] - 2 * _DEPTH, low[2] + _ABOVE_SUPPORT)
        return Pose(np.r_[middle[:2], level], hand(-UP, _level_axes(corners)[1]))
    top = np.r_[middle[:2], high[2]]
    side = _freer_side(top + _HAND_ROOM * UP, others)
    lean = _RIM_LEAN if _overhung(top, others) else 0
    approach = np.sin(lean) * FORWARD - np.cos(lean) * UP
    rim = top + side * (width / 2 - _ABOVE_SUPPORT)
    return Pose(rim + _RIM_DEPTH * approach, hand(approach, side))


def handle_grasp(joint: Joint, outward: Array) -> Pose:
    """Across the level bar that stands furthest out of a drawer."""
    bar = joint.boxes[(joint.boxes.mean(axis=1) @ outward).argmax()].mean(axis=0)
    approach = -np.cos(_HANDLE_PITCH) * outward - np.sin(_HANDLE_PITCH) * UP
    return Pose(bar + _HANDLE_DEPTH * approach, hand(approach, UP))


def knob_grasp(joint: Joint) -> Pose:
    """From above, across the ridge of a knob that turns about the vertical."""
    points = fill(joint.boxes)
    top = points[:, 2].max()
    ridge = points[points[:, 2] > top - _RIM_DEPTH]
    along, across = _level_axes(ridge)
    inward = -np.sign(along @ joint.anchor) * along
    approach = np.sin(_KNOB_LEAN) * inward - np.cos(_KNOB_LEAN) * UP
    return Pose(np.r_[joint.anchor[:2], top - _RIM_DEPTH], hand(approach, across))


def _size(thing: Thing) -> Array:
    """Length, width and height."""
    corners = thing.boxes.reshape(-1, 3)
    return np.asarray(np.ptp(corners @ np.array([*_level_axes(corners), UP]).T, axis=0))


def _level_axes(points: Array) -> Array:
    """The level directions (2, 3) in which the points spread most, and least."""
    _, axes = np.linalg.eigh(np.cov(points[:, :2].T))
    return np.asarray(np.c_[axes.T[::-1], [0, 0]])


def _freer_side(point: Array, others: Array) -> Array:
    gaps, _ = KDTree(others).query([point + _HAND_ROOM * LEFT, point - _HAND_ROOM * LEFT])
    return np.asarray(LEFT if gaps[0] >= gaps[1] else -LEFT)


def _overhung(point: Array, others: Array) -> bool:
    above = others[others[:, 2] > point[2] + _HAND_ROOM]
    return bool((np.linalg.norm(above[:, :2] - point[:2], axis=1) < _WIDEST).any())
