"""Holds a take against what must be true of any: the cameras' clouds agree, the still scene stays
still as the wrist moves, and the arm is seen where its joints put it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from lmm3dp_cameras.health import NEAREST
from lmm3dp_cameras.sightlines import Gaps, Sightlines, thinned
from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import HAND_CAMERA, RobotProfile
from lmm3dp_learning.demonstration import Demonstration, Step
from lmm3dp_learning.skin import Skin

_REACH = 1.3  # from the base; what is further is noisy, and no part of a skill
_ENOUGH = 100  # points to judge by
# Gaps are measured in what a good calibration explains. At its very worst, one reaches 1.4.
_DOUBTFUL, _BEYOND_DOUBT, _IMPOSSIBLE = 1.0, 1.5, 2.2
_SEEN_THROUGH, _MISPLACED = 0.06, 0.04  # shares of the arm, and of a cloud
_MOVED, _CHANGED_SHARE = 0.03, 0.002
_CARRIED = 0.25  # from the fingertips
# What depth may be out by: a D405's or an L515's counts, millimetres as floats, centimetres.
_UNIT_ERRORS = (0.1, 0.25, 0.001, 10)
_CAUSES = "Check its calibration, its depth_scale, and that its depth is aligned to its colour"


@dataclass(frozen=True)
class Take:
    demonstration: Demonstration
    notes: tuple[str, ...]  # what was corrected, and what is in doubt


@dataclass(frozen=True)
class Finding:
    text: str
    fatal: bool = False  # no good take is like this


class Inspection:
    def __init__(self, take: Demonstration, robot: RobotProfile) -> None:
        self._steps, self._robot = take.steps, RobotModel(robot)
        self._skin = Skin(self._robot)
        self._states = [step.observation.robot for step in take.steps]
        self._views = {
            name: [Sightlines(step.observation.frames[name]) for step in take.steps]
            for name in take.steps[0].observation.frames
        }
        self._scenes = {
            name: [self._scene(view, number) for number, view in enumerate(views)]
            for name, views in self._views.items()
        }
        self.confirmed: set[str] = set()  # the cameras whose clouds meet another view's
        self.findings = [each for name in self._views for each in self._range(name)]
        if not self.findings:
            for pair in combinations(self._views, 2):
                self.findings += self._agreement(*pair)
            for name in self._views:
                on_hand = name == HAND_CAMERA
                self.findings += self._stillness(name) if on_hand else self._arm(name)
                self.findings += self._frozen(name)

    @property
    def refusal(self) -> str:
        """Empty if the take may be kept."""
        return next((each.text for each in self.findings if each.fatal), "")

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.findings if not each.fatal)

    def _scene(self, view: Sightlines, number: int) -> Array:
        points = view.samples()
        points = thinned(points[np.linalg.norm(points, axis=1) < _REACH])
        return np.asarray(points[~self._robot.covers(points, self._states[number])])

    def _range(self, name: str) -> Iterator[Finding]:
        depths = np.concatenate([view.frame.depth[::4, ::4].ravel() for view in self._views[name]])
        if not depths.any():
            yield Finding(f"the {name} camera's depth is empty. Uncover its lenses", fatal=True)
        elif (usual := np.median(depths[depths > 0])) < NEAREST or not any(
            map(len, self._scenes[name])
        ):
            problem = f"sees nothing around the robot, at a median depth of {usual:.3g} m"
            yield Finding(f"the {name} camera {problem}. {_CAUSES}", fatal=True)

    def _gaps(self, source: str, number: int, judge: str, judge_number: int) -> Gaps:
        points = self._scenes[source][number]
        slack = self._views[source][number].slack(points)
        return self._views[judge][judge_number].gaps(points, slack)

    def _agreement(self, one: str, other: str) -> Iterator[Finding]:
        both = [
            (self._gaps(one, number, other, number), self._gaps(other, number, one, number))
            for number in range(len(self._steps))
        ]
        told = {number: worst for number, pair in enumerate(both) if (worst := _worst(*pair))}
        clouds = f"the clouds of the {one} and {other} cameras"
        causes = _CAUSES.replace("its", "each one's", 1)
        if not told:
            # Within a cupboard a camera sees nothing that another does, but not all take long.
            if max(gaps.hidden for pair in both for gaps in pair) > 5 * _ENOUGH:
                yield Finding(f"{clouds} share no surface, though their views cross. {causes}")
            return
        number = max(told, key=told.__getitem__)
        excess, metres = told[number]
        if excess < _DOUBTFUL:
            self.confirmed |= {one, other}
            # A table hides a sideways error, and the things on it show it. At first all is still.
            for gaps in both[0]:
                astray = gaps.metres[gaps.excess > _BEYOND_DOUBT]
                if len(astray) > _MISPLACED * max(len(gaps.metres), 5 * _ENOUGH):
                    where = f"{1000 * np.median(astray):.0f} mm at the start"
                    yield Finding(f"parts of {clouds} disagree by {where}. {causes}")
                    break
            return
        # Two images are never of quite the same moment, so one bad pair proves nothing.
        fatal = 2 * sum(each > _IMPOSSIBLE for each, _ in told.values()) > len(told)
        where = f"{1000 * metres:.0f} mm before keyframe {number}"
        yield Finding(f"{clouds} disagree by {where}. {causes}", fatal)

    def _stillness(self, name: str) -> Iterator[Finding]:
        """Over planned moves, which touch nothing. A person may, so this is never fatal."""
        for start, end in pairwise(range(len(self._steps))):
            if not self._steps[start].keyframe.avoid_collisions:
                continue
            if not (worst := _worst(self._left(name, start, end), self._left(name, end, start))):
                continue
            if worst[0] < _DOUBTFUL:
                self.confirmed.add(name)
            else:
                yield Finding(
                    f"the still scene shifts by {1000 * worst[1]:.0f} mm in the {name} camera as "
                    f"the hand goes to keyframe {start}. {_CAUSES}"
                )
                return

    def _left(self, name: str, seen: int, judged: int) -> Gaps:
        """Of the scene, less what the hand may carry along."""
        source, judge = self._views[name][seen], self._views[name][judged]
        points = self._scenes[name][seen]
        if self._states[seen].holding or self._states[judged].holding:
            hand = self._robot.tcp_pose(self._states[seen].joints).position
            points = points[np.linalg.norm(points - hand, axis=1) > _CARRIED]
        return judge.gaps(points, source.slack(points))

    def _arm(self, name: str) -> Iterator[Finding]:
        views = self._views[name]
        keyframes = np.array([step.keyframe.pose.position for step in self._steps])
        if name not in self.confirmed and not views[0].in_view(keyframes).any():
            yield Finding(f"the {name} camera looks away from the hand. Check its calibration")
        if len(views) > 1 and not any(_changed(views[0].frame, view.frame) for view in views[1:]):
            return  # nothing moves in its depth, so that holds no arm to compare with
        shares = []
        for view, state in zip(views, self._states, strict=True):
            points = self._skin.points(state)
            gaps = view.gaps(points, np.zeros(len(points)))
            judged = max(len(gaps.excess) + gaps.hidden, _ENOUGH)
            shares.append((gaps.excess > _DOUBTFUL).sum() / judged)
        if (share := np.median(shares)) > _SEEN_THROUGH:
            yield Finding(
                f"the arm is not where its joints put it: the {name} camera sees through "
                f"{share:.0%} of it. Check its calibration and its clock, and the joint states"
            )

    def _frozen(self, name: str) -> Iterator[Finding]:
        hands = np.array([self._robot.tcp_pose(state.joints).position for state in self._states])
        for start, end in pairwise(range(len(hands))):
            before, after = self._views[name][start], self._views[name][end]
            moved = np.linalg.norm(hands[end] - hands[start]) > _MOVED
            shows = name == HAND_CAMERA or before.in_view(hands[[start, end]]).any()
            if moved and shows and _same(before.frame, after.frame):
                yield Finding(
                    f"the {name} camera's image is frozen as the hand goes to keyframe {start}. "
                    "Restart its driver",
                    fatal=name == HAND_CAMERA,
                )
                return


def depth_factors(take: Demonstration, robot: RobotProfile) -> dict[str, float]:
    """What to multiply cameras' depth by, if another unit leaves nothing wrong with a bad take."""
    names = tuple(take.steps[0].observation.frames)
    start = replace(take, steps=take.steps[:2])
    for factor in _UNIT_ERRORS:
        for cameras in dict.fromkeys([*zip(names), names]):
            factors = dict.fromkeys(cameras, factor)
            trial = Inspection(_scaled(start, factors), robot)
            if not trial.findings and trial.confirmed.issuperset(cameras):
                return factors
    return {}


def _scaled(take: Demonstration, factors: Mapping[str, float]) -> Demonstration:
    def scaled(step: Step) -> Step:
        frames = {
            name: replace(frame, depth=frame.depth * factors.get(name, 1))
            for name, frame in step.observation.frames.items()
        }
        return replace(step, observation=replace(step.observation, frames=frames))

    return replace(take, steps=tuple(map(scaled, take.steps)))


def _worst(*both: Gaps) -> tuple[float, float] | None:
    """The median excess and metres of the worse direction; None if neither has enough points."""
    medians = [
        (float(np.median(gaps.excess)), float(np.median(gaps.metres)))
        for gaps in both
        if len(gaps.excess) >= max(_ENOUGH, gaps.hidden / 4)
    ]
    return max(medians, default=None)


def _changed(one: CameraFrame, other: CameraFrame) -> bool:
    differs = (np.abs(one.depth - other.depth) > _MOVED) & (one.depth * other.depth > 0)
    return bool(differs.mean() > _CHANGED_SHARE)


def _same(one: CameraFrame, other: CameraFrame) -> bool:
    return np.array_equal(one.depth, other.depth) and np.array_equal(one.color, other.color)
