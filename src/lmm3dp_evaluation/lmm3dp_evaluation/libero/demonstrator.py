"""The scripted demonstrator: keyframes from a task's goal predicates and the scene's geometry."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_evaluation.libero import grasps
from lmm3dp_evaluation.libero.grasps import FORWARD, LEFT, UP, unit
from lmm3dp_evaluation.libero.truth import Joint, Thing, Truth, fill

_APPROACH, _RETREAT = 0.09, 0.07
_LEAST_LIFT, _HOVER, _DROP = 0.12, 0.08, 0.008
_DROP_INSIDE = 0.022  # the hand must stay above a container's walls
_SWERVE, _ROOM = 0.45, 0.03  # of a lift: sideways for each metre up, and the gap that it wants
_PRESS, _SLIP = 0.008, 0.07  # a dragged thing trails the fingers by 5 to 11 cm
_OVERSHOOT = {"slide": 0.03, "hinge": 0.35}
_LEVEL = np.cos(np.radians(10))

Keyframes = Iterator[Keyframe]


class Demonstrator:
    """Each keyframe is worked out once the one before it has been carried out."""

    def __init__(self, truth: Callable[[], Truth], fingertips: Callable[[], Pose]) -> None:
        self._truth, self._fingertips = truth, fingertips

    def keyframes(self) -> Keyframes:
        for predicate, *names in self._truth().goals:
            if predicate in ("on", "in"):
                yield from self._put(names[0], names[1], inside=predicate == "in")
            elif predicate in ("open", "turnon"):
                yield from self._operate(names[0], predicate)
            else:
                raise _cannot(f"the goal {predicate!r}")

    def _operate(self, name: str, predicate: str) -> Keyframes:
        joint, travel = _travel(self._truth(), name, predicate)
        if not travel:
            return
        travel += np.sign(travel) * _OVERSHOOT[joint.kind]
        if joint.kind == "slide":
            hold = grasps.handle_grasp(joint, np.sign(travel) * joint.axis)
            end = hold.translated(travel * joint.axis)
        elif predicate == "turnon":
            hold = grasps.knob_grasp(joint)
            end = Pose(hold.position, Rotation.from_rotvec(travel * joint.axis) * hold.rotation)
        else:
            raise _cannot("a hinged door")
        yield from _take(hold)
        yield Keyframe(end, True, False)
        yield Keyframe(_backed_off(self._fingertips(), _RETREAT), True, False)

    def _put(self, name: str, place: str, inside: bool) -> Keyframes:
        truth = self._truth()
        if place in truth.regions and truth.regions[place].joints:
            yield from self._operate(place, "open")
            truth = self._truth()
        thing, others = truth.things[name], truth.points_without(name)
        if not grasps.can_lift(thing):
            yield from _drag(thing, _surface(truth, place, inside)[0])
            return
        hold = grasps.grasp(thing, others)
        yield from _take(hold)
        spot, normal = _surface(truth, place, inside)
        lift = _lift(thing, others, spot[2])
        yield Keyframe(hold.translated(lift), False, False)
        # As it stood, it would be moved so. It may since have shifted between the fingers.
        now, fingertips = self._truth().things[name], self._fingertips()
        move = _move_onto(thing, hold, spot, normal)
        shift = now.pose.position - (fingertips @ hold.inverse() @ thing.pose).position
        release = (move @ hold).translated(-move.rotation.apply(shift))
        yield Keyframe(release.translated(_HOVER * normal), False, True)
        yield Keyframe(release, True, False)
        yield Keyframe(_backed_off(release, _RETREAT), True, False)


def _take(hold: Pose) -> Keyframes:
    yield Keyframe(_backed_off(hold, _APPROACH), True, True)
    yield Keyframe(hold, False, False)


def _drag(thing: Thing, spot: Array) -> Keyframes:
    """Both fingertips press on a flat thing, and slide it."""
    points = fill(thing.boxes)
    floor = points[np.linalg.norm(points[:, :2] - thing.pose.position[:2], axis=1) < _ROOM]
    level = floor[:, 2].max() - _PRESS
    # The fingers stand one behind the other, so that a dish's rim catches the leading one.
    way = unit((spot - thing.pose.position) * [1, 1, 0])
    rotation = grasps.hand(-UP, way)
    press = Pose(np.r_[thing.pose.position[:2], level], rotation)
    end = Pose(np.r_[spot[:2], level] + _SLIP * way, rotation)
    yield Keyframe(_backed_off(press, _APPROACH), True, True)
    for pose in (press, end, _backed_off(end, _RETREAT)):
        yield Keyframe(pose, True, False)


def _travel(truth: Truth, name: str, predicate: str) -> tuple[Joint, float]:
    """The joint of a thing or a region, and how far it is from where the predicate holds."""
    region = truth.regions.get(name)
    thing = truth.things[str(region.owner) if region else name]
    joint = thing.joints[next(iter(region.joints if region else thing.joints))]
    low, high = sorted(thing.ranges[f"default_{predicate}_ranges"])
    return joint, float(np.clip(joint.value, low, high) - joint.value)


def _surface(truth: Truth, place: str, inside: bool) -> tuple[Array, Array]:
    """Where to let go of a thing's underside, and which way is up there."""
    if place in truth.things:
        thing = truth.things[place]
        return np.r_[thing.pose.position[:2], thing.boxes[..., 2].max()], UP
    region = truth.regions[place]
    middle, axes = region.pose.position, region.pose.rotation.as_matrix().T
    if inside:
        return middle + (_DROP_INSIDE - np.abs(axes[:, 2]) @ region.half_size) * UP, UP
    # A region holds what is within it along its own z, and a rack's z runs up its slope.
    if axes[2] @ UP < _LEVEL:
        normal = axes[1] * np.sign(axes[1] @ UP)
        return middle + _ROOM * axes[2] + _DROP / 2 * normal, normal
    below = fill(truth.things[region.owner].boxes) if region.owner else middle[None]
    beneath = np.linalg.norm(below[:, :2] - middle[:2], axis=1) < _ROOM
    return np.r_[middle[:2], below[beneath, 2].max() + _DROP], UP


def _move_onto(thing: Thing, hold: Pose, spot: Array, normal: Array) -> Pose:
    """The motion that takes a thing there. On a slope, a slender one lies with its top uphill."""
    turn = Rotation.identity()
    if normal @ UP < _LEVEL and grasps.is_slender(thing):
        approach = hold.rotation.apply(UP)
        uphill, away = unit(UP - (UP @ normal) * normal), unit(approach * [1, 1, 0])
        turn = Rotation.align_vectors([uphill, -normal], [UP, away])[0]
    corners = turn.apply(thing.boxes.reshape(-1, 3) - thing.pose.position)
    origin = spot - (corners @ normal).min() * normal
    return Pose(origin - turn.apply(thing.pose.position), turn)


def _lift(thing: Thing, others: Array, goal_level: float) -> Array:
    """To above the goal's level: straight up, or aslant if something hangs over the thing."""
    points = fill(thing.boxes)[::5]
    height = max(_LEAST_LIFT, goal_level + _HOVER - points[:, 2].min())
    overhead = others[others[:, 2] > points[:, 2].max() + _ROOM]
    if not len(overhead) or _gap(points, overhead, height * UP) > _DROP:
        return np.asarray(height * UP)
    ways = [
        height * (UP + _SWERVE * (ahead * FORWARD + aside * LEFT))
        for ahead in (-1, 0, 1)
        for aside in (-1, 0, 1)
    ]
    return np.asarray(max(ways, key=lambda way: _gap(points, overhead, way)))


def _gap(points: Array, obstacles: Array, way: Array) -> float:
    swept = points + np.linspace(0, 1, 12)[:, None, None] * way
    return float(KDTree(obstacles).query(swept.reshape(-1, 3))[0].min())


def _backed_off(pose: Pose, distance: float) -> Pose:
    return pose @ Pose.from_xyzw([0, 0, -distance])


def _cannot(what: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.SKILL_MISSING, f"The demonstrator cannot show {what}; train with --data instead."
    )
