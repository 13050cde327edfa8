"""The scripted demonstrator: shows a skill as keyframes, reading the simulator's true state.

Each generator yields the next keyframe once the one before has been carried out.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import HAND_DOWN, Array, Pose, nearest_twin
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.robot_model import twin_with_room
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import object_kinds
from lmm3dp_sim.judge import place_of
from lmm3dp_sim.layout import within_reach
from lmm3dp_sim.state import TrueState

_APPROACH, _CARRY = 0.11, 0.16
_DROP, _DROP_IN_BOWL = 0.008, 0.03
# Aiming a little past the end stop makes sure that the fixture reaches it.
_OVERSHOOT, _BUTTON_OVERSHOOT = 0.025, 0.7
_MAX_TURN = np.radians(15)  # of a hinged door, from one keyframe to the next
_PUSH_SLACK = 0.03  # from the handle to where the hand meets the door
_RUN_UP, _FOLLOW_THROUGH, _SWEEP_OUT, _SWEEP_DEPTH = 0.09, 0.06, 0.035, 0.015
_ENOUGH_ROOM = 0.11
# Fingers close along the x axis of what they face.
_ACROSS = Rotation.from_euler("z", np.pi / 2) * HAND_DOWN


def demonstrate(state: TrueState, verb: str, target: str) -> Iterator[Keyframe]:
    """`verb` is `grasp`, `place`, or the state to bring the fixture `target` to."""
    if verb == "grasp":
        return _grasp(state, target)
    if verb == "place":
        return _place(state, target)
    if not state.kitchen.has_door(target) and not state.swing(target):
        return _press(state, target)
    if not state.kitchen.has_door(target):
        return _sweep(state, target, verb)
    return _pull_open(state, target) if verb == "open" else _push_shut(state, target)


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


def _pull_open(state: TrueState, door: str) -> Iterator[Keyframe]:
    grip, *path = _handle_path(state, door, 1 + _OVERSHOOT)
    return _stroke(grip, path, pinch=True)


def _push_shut(state: TrueState, door: str) -> Iterator[Keyframe]:
    """With the fingers open around the handle, so that the push need not be exact."""
    grip, *path = _handle_path(state, door, -_OVERSHOOT)
    to_door = grip.inverse().apply(state.body_pose(door).position)
    slack = Pose.from_xyzw([np.sign(to_door[0]) * _PUSH_SLACK, 0, 0])
    return _stroke(grip, [pose @ slack for pose in path], pinch=False)


def _sweep(state: TrueState, lever: str, wanted: str) -> Iterator[Keyframe]:
    """A pinched lever jams against its hinge, so a finger of the open hand brushes it over."""
    handle = state.site_pose(f"handle/{lever}")
    middle = state.fixture_motion(lever, 0.5) @ handle
    # The handle's x axis points to the state at rest.
    ahead = 1 if wanted == next(iter(state.kitchen.fixtures[lever])) else -1
    start, end = (
        _facing(state, middle.apply([x, _SWEEP_OUT, -_SWEEP_DEPTH]), middle.rotation * HAND_DOWN)
        for x in (-ahead * _RUN_UP, ahead * _FOLLOW_THROUGH)
    )
    return _stroke(start, [end], pinch=False)


def _press(state: TrueState, button: str) -> Iterator[Keyframe]:
    """With a fist. The move ends on contact, once the button has reached its stop."""
    pressed = state.fixture_motion(button, 1 + _BUTTON_OVERSHOOT) @ state.body_pose(button)
    bottom = _facing(state, pressed.position, pressed.rotation * _ACROSS)
    above = bottom.translated([0, 0, _APPROACH])
    yield Keyframe(above, gripper_open=False, avoid_collisions=True)
    yield Keyframe(bottom, gripper_open=False, avoid_collisions=False)
    yield Keyframe(above, gripper_open=True, avoid_collisions=False)


def _handle_path(state: TrueState, door: str, travel: float) -> list[Pose]:
    """The hand at a door's handle, from where that stands to `travel`."""
    handle = state.site_pose(f"handle/{door}")
    legs = max(1, math.ceil((1 + _OVERSHOOT) * state.swing(door) / _MAX_TURN))
    path = [
        state.fixture_motion(door, share) @ Pose(handle.position, handle.rotation * _ACROSS)
        for share in np.linspace(state.travel(door), travel, 1 + legs)
    ]
    twin = path[0].rotation.inv() * twin_with_room(path[0], path[0].twist_to(path[-1]))
    return [Pose(pose.position, pose.rotation * twin) for pose in path]


def _stroke(start: Pose, path: list[Pose], *, pinch: bool) -> Iterator[Keyframe]:
    """Down to `start`, along the path, and up again."""
    yield Keyframe(start.translated([0, 0, _APPROACH]), gripper_open=True, avoid_collisions=True)
    for pose in (start, *path[:-1]):
        yield Keyframe(pose, gripper_open=not pinch, avoid_collisions=False)
    for pose in (path[-1], path[-1].translated([0, 0, _APPROACH])):
        yield Keyframe(pose, gripper_open=True, avoid_collisions=False)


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
