"""The arm's and the fingers' motion, out of whatever published joint states into a bag."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_core.settings import RobotProfile
from lmm3dp_learning.bag_clocks import Clock
from lmm3dp_learning.bag_files import Bag, Unusable, stamp_of
from lmm3dp_learning.hand_path import Track

MAX_SECONDS = 1800

_LONGEST_GAP, _NOTICED_GAP, _SOON, _JITTER = 2.0, 0.5, 0.25, 0.02  # seconds
# What is a real move of a joint, and of a finger.
_RADIANS, _METRES = 0.03, 0.003
_FEWEST_ZIGZAGS = 3
_OTHER_ROBOT = 8  # real moves apart


@dataclass(frozen=True, eq=False)
class _Readings:
    """Of one joint, by one publisher, as far as the form of its messages tells them apart."""

    topic: str
    recorded: Array
    times: Array
    positions: Array

    @property
    def stuck(self) -> bool:
        return not np.ptp(self.positions)

    def at(self, times: Array) -> Array:
        order = self.times.argsort()
        return np.asarray(np.interp(times, self.times[order], self.positions[order]))

    def rank(self) -> tuple[bool, bool, int, int]:
        """A default value, sent for want of a real one, comes last."""
        span = round(float(np.ptp(self.recorded)))
        return not self.stuck, bool(self.positions.any()), span, len(self.times)


class Joints:
    """`track` is on `clock`, and has neither forces nor marks."""

    def __init__(
        self, bag: Bag, topics: tuple[str, ...], robot: RobotProfile, notes: list[str]
    ) -> None:
        self._bag, self._robot, self._notes = bag, robot, notes
        for topic in topics:
            bag.require([topic], ("JointState",), "joint states")
        self._named: dict[str, None] = {}
        self._sources: dict[str, list[_Readings]] = defaultdict(list)
        self._read(topics)
        first = self._chosen(robot.joints[0], _RADIANS)
        self.clock = Clock.of(first.recorded, first.times)
        if self.clock.broken:
            notes.append("the joint states' clock jumps or stands still, so the recorder's is used")
        times = np.unique(self.clock.times)
        if (gap := np.diff(times).max(initial=0)) > _LONGEST_GAP or np.ptp(times) > MAX_SECONDS:
            raise Unusable(f"its joint states have gaps of up to {gap:.1f} s")
        joints = np.stack([self._column(name, _RADIANS, times) for name in robot.joints], axis=1)
        self._check_motion(times, joints)
        self.track = Track(times, joints, self._widths(topics, times), np.zeros(len(times)))

    def _read(self, topics: Iterable[str]) -> None:
        wanted, began = {*self._robot.joints, *self._robot.finger_joints}, math.inf
        rows: dict[tuple[str, str, object], array[float]] = defaultdict(lambda: array("d"))
        for topic, at, message in self._bag.read(topics):
            # A recorder on simulated time writes zeros until it has heard the clock.
            began = min(began, at or math.inf)
            if at - began > MAX_SECONDS * 1e9:
                raise Unusable(f"it is over {MAX_SECONDS} s long; give each demonstration its own")
            self._named |= dict.fromkeys(message.name)
            form = (*message.name, message.header.frame_id, len(message.effort))
            for name, position in zip(message.name, message.position, strict=False):
                if name in wanted and math.isfinite(position):
                    rows[name, topic, form].extend((at / 1e9, stamp_of(message), position))
        for (name, topic, _), numbers in rows.items():
            self._sources[name].append(_Readings(topic, *np.reshape(numbers, (-1, 3)).T))

    def _chosen(self, name: str, move: float) -> _Readings:
        if not self._sources[name]:
            raise Unusable(
                f"its joint states lack {name}, and name {', '.join(self._named)}. Give the "
                "robot's profile:=, or list the fingers' topic under joint_states in --topics"
            )
        best, *others = sorted(self._sources[name], key=_Readings.rank, reverse=True)
        two = f"two publishers give {name} different positions"
        if _zigzags(best, move) >= _FEWEST_ZIGZAGS:
            raise Unusable(f"{two} on {best.topic}. Stop one, or name another topic in --topics")
        for other in others:
            apart = np.abs(
                np.interp(other.recorded, best.recorded, best.positions) - other.positions
            )
            if other.stuck and apart.max() > move:
                stuck = "the fingers" if name in self._robot.finger_joints else "the arm's joints"
                self._notes.append(
                    f"one publisher on {other.topic} has {stuck} stuck, so another's joint states "
                    f"are used, from {best.topic}"
                )
            elif np.quantile(apart, 0.75) > _OTHER_ROBOT * move:
                raise Unusable(
                    f"{two}, on {best.topic} and {other.topic}. Stop one, or list only the true "
                    "topic under joint_states in --topics"
                )
        return best

    def _column(self, name: str, move: float, times: Array) -> Array:
        readings = self._chosen(name, move)
        own, lead = self.clock.time(readings.recorded, readings.times)
        if abs(lead) > _NOTICED_GAP and not self.clock.broken:
            self._notes.append(f"the clock of {readings.topic} is off the arm's, and is corrected")
        lost = (np.diff(own) > _NOTICED_GAP) & (np.abs(np.diff(readings.positions)) > move)
        for at in own[:-1][lost][:1]:
            self._notes.append(
                f"joint states are lost on {readings.topic} in a move after {at - times[0]:.0f} s, "
                "so a keyframe may be missing or misplaced"
            )
        if times[-1] - own.max() > _LONGEST_GAP:
            part = "the fingers'" if name in self._robot.finger_joints else "some"
            self._notes.append(
                f"{part} joint states on {readings.topic} end early, so a move may be lost"
            )
        return replace(readings, times=own).at(times)

    def _widths(self, listed: tuple[str, ...], times: Array) -> Array:
        names, widest = self._robot.finger_joints, self._robot.max_grip_width
        if all(each.stuck for name in names for each in self._sources[name]):
            kinds = self._bag.kinds
            self._read(each for each in kinds if kinds[each] == "JointState" and each not in listed)
        # The second finger mimics the first, so a driver may leave it out, or at its default.
        known = [name for name in names if self._sources[name]] or names
        fingers = [self._column(name, _METRES, times) for name in known]
        widths = 2 * np.mean([each for each in fingers if each.any()] or fingers, axis=0)
        if not widths.any():
            self._notes.append(
                "the fingers are at exactly 0 throughout, as when nothing publishes the gripper's "
                "joint states. If they did move, drop this take"
            )
        if widths.max() > 2.1 * widest:
            raise Unusable(f"its fingers are {widths.max():.3g} m apart. Publish them in metres")
        if widths.max() > 1.5 * widest:
            self._notes.append("each finger's joint state holds the whole gap, so they are halved")
            widths /= 2
        return np.asarray(widths)

    def _check_motion(self, times: Array, joints: Array) -> None:
        if np.abs(joints).max() > 2 * np.pi:
            raise Unusable(f"a joint is at {np.abs(joints).max():.0f}. Publish them in radians")
        possible = np.outer(np.diff(times) + _JITTER, self._robot.max_velocity)
        for sample, joint in np.argwhere(np.abs(np.diff(joints, axis=0)) > possible)[:1]:
            self._notes.append(
                f"{self._robot.joints[joint]} jumps faster than the arm can at "
                f"{times[sample] - times[0]:.1f} s, so its joint states were stale, or have a "
                "second publisher"
            )


def _zigzags(readings: _Readings, move: float) -> int:
    """How often it moves, and at once moves back."""
    steps = np.diff(readings.positions)
    moves = np.flatnonzero(np.abs(steps) > move)
    back = steps[moves[1:]] * steps[moves[:-1]] < 0
    return int((back & (np.diff(moves) == 1) & (np.diff(readings.recorded[moves]) < _SOON)).sum())
