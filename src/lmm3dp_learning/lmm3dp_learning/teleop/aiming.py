"""From a point that a person has clicked to the keyframes that act on it."""

from enum import StrEnum

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose, nearest_twin
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import CameraFrame, RobotState
from lmm3dp_executor.obstacles import split_cloud

APPROACH = 0.11

_DOWN = np.array([0, 0, -1])
_PIXELS_AROUND, _SAME_SURFACE, _ON_THE_CLOUD = 2, 0.02, 0.03
# Across the approach: how far the thing may reach, and where to look for what it stands on.
_THING, _SURROUNDINGS = 0.06, 0.12
# Along it: how far the fingertips go past the thing's near side, and keep from its support.
_GRIP_DEPTH, _CLEAR = 0.03, 0.012
_FEWEST_POINTS, _ELONGATED, _JOINED = 8, 1.25, 0.018
_PAST = 0.02  # a straight move ends on contact, so it aims this far beyond
_LONGEST_HANG = 0.15


class Tool(StrEnum):
    GO = "go"
    GRASP = "grasp"
    PRESS = "press"
    RELEASE = "release"


def point_in(frame: CameraFrame, across: float, down: float) -> Array:
    """What a camera sees at these shares of its image's width and height."""
    height, width = frame.depth.shape
    row, column = min(int(down * height), height - 1), min(int(across * width), width - 1)
    around = (slice(max(at - _PIXELS_AROUND, 0), at + _PIXELS_AROUND + 1) for at in (row, column))
    depths = frame.depth[tuple(around)]
    depths = np.sort(depths[np.isfinite(depths) & (depths > 0)])
    if not len(depths):
        raise Lmm3dpError(
            ErrorCode.BAD_FRAME,
            "The camera has no depth there. Click beside it, or in another view.",
        )
    # At an edge, the mean of them all would lie in the air.
    depth = depths[np.abs(depths - depths[len(depths) // 2]) < _SAME_SURFACE].mean()
    return frame.pose.apply(np.linalg.solve(frame.intrinsics, [column, row, 1]) * depth)


def keyframes_at(
    point: Array, tool: Tool, from_above: bool, cloud: Array, hand: Pose, state: RobotState
) -> list[Keyframe]:
    """The first is planned. Unless `from_above`, the hand goes in the way that it points."""
    _check(point, tool, cloud, state)
    rotation = hand.rotation
    if from_above:
        rotation = Rotation.align_vectors(_DOWN, rotation.apply([0, 0, 1]))[0] * rotation
    contact = Pose(point, rotation)
    if tool == Tool.GRASP:
        contact = _grip(contact, cloud)
    elif state.holding:
        held = split_cloud(cloud, hand, holding=True).held
        contact = _ahead(contact, -min(held[:, 2].max(initial=0), _LONGEST_HANG))
    ready, past = _ahead(contact, -APPROACH), _ahead(contact, _PAST)
    steps = {
        Tool.GO: [(ready, state.gripper_open)],
        Tool.GRASP: [(ready, True), (contact, False), (ready, False)],
        Tool.PRESS: [(ready, False), (past, False), (ready, not state.holding)],
        Tool.RELEASE: [(ready, False), (past, True), (ready, True)],
    }[tool]
    return [Keyframe(pose, is_open, not number) for number, (pose, is_open) in enumerate(steps)]


def _check(point: Array, tool: Tool, cloud: Array, state: RobotState) -> None:
    if np.linalg.norm(cloud - point, axis=1).min() > _ON_THE_CLOUD:
        raise Lmm3dpError(
            ErrorCode.OUTSIDE_WORKSPACE,
            "That is the arm itself, or lies outside the workspace. Click something within reach.",
        )
    if tool == Tool.GRASP and state.holding:
        raise Lmm3dpError(ErrorCode.BUSY, "The hand holds something. Put that down first.")
    if tool == Tool.RELEASE and not state.holding:
        raise Lmm3dpError(ErrorCode.OBJECT_MISSING, "Nothing is held. Grasp something first.")


def _ahead(pose: Pose, metres: float) -> Pose:
    return pose @ Pose.from_xyzw([0, 0, metres])


def _grip(clicked: Pose, cloud: Array) -> Pose:
    """Across the narrow way of what stands out around the click, and centred on it that way."""
    local = clicked.inverse().apply(cloud)
    aside, depth = np.linalg.norm(local[:, :2], axis=1), local[:, 2]
    support = np.quantile(depth[(aside < _SURROUNDINGS) & (np.abs(depth) < _SURROUNDINGS)], 0.8)
    thing = _joined_to_click(local[(aside < _THING) & (depth < support - _CLEAR)])
    if len(thing) < _FEWEST_POINTS:
        return _ahead(clicked, support - _CLEAR)
    spreads, axes = np.linalg.eigh(np.cov(thing[:, :2].T))
    narrow = axes[:, 0] if spreads[1] > _ELONGATED**2 * spreads[0] else np.array([0, 1])
    middle = np.quantile(thing[:, :2] @ narrow, [0.03, 0.97]).mean() * narrow
    deep = min(thing[:, 2].min() + _GRIP_DEPTH, support - _CLEAR)
    turned = clicked.rotation * Rotation.from_euler("z", np.arctan2(-narrow[0], narrow[1]))
    return Pose(clicked.apply([*middle, deep]), nearest_twin(turned, clicked.rotation))


def _joined_to_click(local: Array) -> Array:
    """Of points in the click's frame, those that are no neighbour's."""
    if not len(local):
        return local
    _, parts = connected_components(squareform(pdist(local) < _JOINED), directed=False)
    return np.asarray(local[parts == parts[np.linalg.norm(local, axis=1).argmin()]])
