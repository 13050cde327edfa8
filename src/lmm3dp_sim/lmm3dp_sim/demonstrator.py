"""The scripted demonstrator: shows a skill as keyframes, reading the simulator's true state.

Each generator yields the next keyframe once the one before has been carried out.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import HAND_DOWN, Array, Pose, nearest_twin
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import object_kinds
from lmm3dp_sim.judge import place_of
from lmm3dp_sim.layout import within_reach
from lmm3dp_sim.state import TrueState

_APPROACH, _CARRY = 0.11, 0.16
_DROP, _DROP_IN_BOWL = 0.008, 0.03
# Aiming a little past the end stop makes sure that the fixture reaches it.
_OVERSHOOT = 0.025
_SWEEP_SLACK = 0.028
_ENOUGH_ROOM = 0.11
# Fingers close along the x axis of what they face.
_ACROSS = Rotation.from_euler("z", np.pi / 2) * HAND_DOWN


def demonstrate(state: TrueState, verb: str, target: str) -> Iterator[Keyframe]:
    """`verb` is `grasp`, `place`, or the state to bring the fixture `target` to."""
    if verb == "grasp":
        return _grasp(state, target)
    if verb == "place":
        return _place(state, target)
    return _operate(state, target, verb)


def _grasp(state: TrueState, name: str) -> Iterator[Keyframe]:
    kind, pose = object_kinds()[name], state.object_pose(name)
    if kind.bowl:
        grasp = Pose(pose.position + _pinch_offset(name), _ACROSS)
    else:
        length = pose.rotation.apply([1, 0, 0])
        yaw = Rotation.from_euler("z", np.arctan2(length[1], length[0]))
        grasp = _facing(state, pose.apply(kind.grasp), yaw * HAND_DOWN)
    yield Keyframe(grasp.translated([0, 0, _APPROACH]), gripper_open=True, avoid_collisions=True)
    yield Keyframe(grasp, gripper_open=False, avoid_collisions=False)
    yield Keyframe(grasp.translated([0, 0, _CARRY]), gripper_open=False, avoid_collisions=False)


def _place(state: TrueState, place: str) -> Iterator[Keyframe]:
    held = next(name for name in state.present if place_of(state, name) == GRIPPER)
    kind = object_kinds()[held]
    others = sum(place_of(state, name) == place for name in state.present)
    if place in object_kinds():
        floor = state.object_pose(place).position + [0, 0, _DROP_IN_BOWL + 0.015 * others]
        release = Pose(floor + _pinch_offset(held), _ACROSS)
    elif place == COUNTER:
        release = Pose(_free_spot(state, held) + _pinch_offset(held) + [0, 0, _DROP], _ACROSS)
    else:
        spots = state.spots(place)
        spot = max(spots, key=lambda spot: _room_at(state, spot.position[None], held)[0])
        floor = spot.position + [0, 0, kind.grasp[2] + _DROP]
        release = _facing(state, floor, spot.rotation * _ACROSS)
    above = release.translated([0, 0, _CARRY])
    yield Keyframe(above, gripper_open=False, avoid_collisions=True)
    yield Keyframe(release, gripper_open=True, avoid_collisions=False)
    yield Keyframe(release.translated([0, 0, _APPROACH]), gripper_open=True, avoid_collisions=False)


def _operate(state: TrueState, fixture: str, wanted: str) -> Iterator[Keyframe]:
    at_rest = wanted == next(iter(state.kitchen.fixtures[fixture]))
    handle = state.site_pose(f"handle/{fixture}")
    end = state.fixture_motion(fixture, -_OVERSHOOT if at_rest else 1 + _OVERSHOOT) @ handle
    is_lever = not state.kitchen.is_drawer(fixture)
    across = (state.body_pose("unit") if is_lever else handle).rotation * _ACROSS
    grip, end = _facing(state, handle.position, across), _facing(state, end.position, across)
    if is_lever:
        # A pinched lever jams against its hinge, so the open hand sweeps it with one finger.
        end = end.translated((end.position - grip.position) / end.distance_to(grip) * _SWEEP_SLACK)
    yield Keyframe(grip.translated([0, 0, _APPROACH]), gripper_open=True, avoid_collisions=True)
    yield Keyframe(grip, gripper_open=is_lever, avoid_collisions=False)
    yield Keyframe(end, gripper_open=True, avoid_collisions=False)
    yield Keyframe(end.translated([0, 0, _APPROACH]), gripper_open=True, avoid_collisions=False)


def _facing(state: TrueState, position: Array, rotation: Rotation) -> Pose:
    return Pose(position, nearest_twin(rotation, state.tcp_pose().rotation))


def _pinch_offset(name: str) -> Array:
    """From where an object stands to the fingertips that hold it; a bowl by its near side."""
    _, rim, height = object_kinds()[name].grasp
    return np.array([-rim, 0, height])


def _room_at(state: TrueState, points: Array, held: str) -> Array:
    """The gap from each point to the nearest object's room, up to what is enough."""
    gaps = [
        np.linalg.norm(points - state.object_pose(name).position, axis=1)
        - object_kinds()[name].room
        for name in state.present
        if name != held
    ]
    return np.asarray(np.min([np.full(len(points), _ENOUGH_ROOM), *gaps], axis=0))


def _free_spot(state: TrueState, held: str) -> Array:
    """Of the spots with the most room, the one nearest the middle of the counter."""
    counter = state.kitchen.counter
    grid = np.mgrid[0:1:21j, 0:1:17j].reshape(2, -1).T
    flat = counter.low + grid * np.subtract(counter.high, counter.low)
    points = state.body_pose("unit").apply(np.c_[flat, np.zeros(len(flat))])
    points = points[within_reach(held, points)]
    off_centre = np.linalg.norm(points - points.mean(axis=0), axis=1)
    return np.asarray(points[np.argmax(_room_at(state, points, held) - 0.2 * off_centre)])
