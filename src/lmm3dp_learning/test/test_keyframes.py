"""Keyframes from motions as people make them."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_core.geometry import Pose
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import load_settings
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_learning.hand_path import Track
from lmm3dp_learning.keyframes import find_keyframes

CELL = load_settings(SETTINGS)
HOME, IK = RobotModel(CELL.robot).tcp_pose(np.array(CELL.robot.home)), InverseKinematics(CELL.robot)
SPOT = np.array([0.55, 0.2, 0.03])
UP = np.array([0, 0, 0.11])
OPEN, HOLDING, FIST = 0.08, 0.04, 0.0

seeds = lambda test: settings(max_examples=8, derandomize=True, deadline=None)(  # noqa: E731
    given(st.integers(0, 10_000))(test)
)


class Person:
    """Moves at an uneven pace, trembles, and is sampled at uneven times."""

    def __init__(self, seed=0, width=OPEN):
        self.rng, self.pose = np.random.default_rng(seed), HOME
        self.rows, self.marks = [(0.0, np.array(CELL.robot.home), width)], []
        self.wait(0.5)

    def wait(self, seconds, width=None):
        at, joints, before = self.rows[-1]
        self.rows.append((at + seconds, joints, before if width is None else width))
        return self

    def go(self, position, yaw=0, rest=0.5, hesitate=False):
        start = self.pose.position
        if hesitate:
            detour = self.rng.normal(0, 0.05 * np.linalg.norm(position - start), 3)
            self.go(start + self.rng.uniform(0.3, 0.7) * (position - start) + detour, yaw, 1.0)
            start = self.pose.position
        rotation, speed = Rotation.from_euler("z", yaw) * HOME.rotation, self.rng.uniform(0.05, 0.2)
        for share in np.linspace(0, 1, 6)[1:]:
            self.pose = Pose(start + share * (position - start), rotation)
            at, joints, width = self.rows[-1]
            took = max(np.linalg.norm(position - start) / 5 / speed, 0.02)
            self.rows.append((at + took, IK.solve(self.pose, joints), width))
        return self.wait(rest) if rest else self

    def grip(self, width):
        return self.wait(0.6, width).wait(0.4)

    def mark(self):
        self.marks.append(self.rows[-1][0] - 0.1)
        return self

    def keyframes(self):
        at, joints, widths = map(np.array, zip(*self.rows, strict=True))
        times = np.sort(np.r_[0, self.rng.uniform(0, at[-1], int(40 * at[-1])), at[-1]])
        sampled = np.stack([np.interp(times, at, joint) for joint in joints.T], axis=1)
        sampled += 0.002 * np.sin(2 * np.pi * self.rng.uniform(6, 11, 7) * times[:, None])
        track = Track(times, sampled, np.interp(times, at, widths), 0 * times, tuple(self.marks))
        self.found = find_keyframes(track, CELL.robot)
        return [each.keyframe for each in self.found]


def flags(keyframes):
    return [(each.avoid_collisions, each.gripper_open) for each in keyframes]


def off(keyframe, position):
    return np.linalg.norm(keyframe.pose.position - position)


GRASP = [(True, True), (False, False), (False, False)]


@seeds
def test_hesitation_and_tremor_add_no_keyframe(seed):
    person = Person(seed).go(SPOT + UP, hesitate=True).go(SPOT, hesitate=True).grip(HOLDING)
    keyframes = person.go(SPOT + UP, hesitate=True).keyframes()
    assert flags(keyframes) == GRASP
    assert max(map(off, keyframes, (SPOT + UP, SPOT, SPOT + UP))) < 0.012
    assert off(keyframes[1], SPOT) < 0.002


@pytest.mark.parametrize("first_try", [FIST, HOLDING])
def test_a_regrasp_counts_once_and_where_it_succeeded(first_try):
    person = Person().go(SPOT + UP).go(SPOT + [0.015, 0, 0]).grip(first_try).grip(OPEN)
    keyframes = person.go(SPOT + UP / 3).go(SPOT).grip(HOLDING).go(SPOT + UP).keyframes()
    assert flags(keyframes) == GRASP
    assert off(keyframes[1], SPOT) < 0.003


@seeds
def test_a_press_with_no_pause_aims_past_the_button_and_opens_the_fist_last(seed):
    person = Person(seed).go(SPOT + UP).grip(FIST).go(SPOT, rest=0).go(SPOT + UP).grip(OPEN)
    keyframes = person.keyframes()
    assert flags(keyframes) == [(True, False), (False, False), (False, True)]
    assert -0.012 < keyframes[1].pose.position[2] - SPOT[2] < 0.003


def test_a_move_straight_to_the_object_gets_an_approach_and_the_way_home_is_cut():
    keyframes = Person().go(SPOT).grip(HOLDING).go(HOME.position).keyframes()
    assert flags(keyframes) == GRASP
    assert [round(off(each, SPOT), 2) for each in keyframes] == [0.11, 0, 0.11]


@pytest.mark.parametrize("height", [0.35, 0.18])
@pytest.mark.parametrize("pause", [0.08, 0.1, 0.13])
def test_a_pause_on_a_straight_way_down_is_the_approach(height, pause):
    person = Person().go(SPOT + [0, 0, height]).go(SPOT + [0, 0, pause]).go(SPOT).grip(HOLDING)
    keyframes = person.go(SPOT + UP).keyframes()
    assert flags(keyframes) == GRASP
    assert off(keyframes[0], SPOT + [0, 0, pause]) < 0.003


def test_a_long_way_down_without_a_pause_gets_an_approach():
    person = Person().go(SPOT + [0, 0, 0.35]).go(SPOT).grip(HOLDING).go(SPOT + UP)
    assert off(person.keyframes()[0], SPOT + UP) < 0.01


def doubts(person):
    person.keyframes()
    return [each.doubt for each in person.found if each.doubt]


@pytest.mark.parametrize(
    "afterwards", [[], [SPOT + UP], [SPOT + UP, SPOT + UP - [0, 0.3, 0], SPOT - [0, 0.3, 0.05]]]
)
def test_fingers_that_close_on_air_get_a_warning(afterwards):
    person = Person().go(SPOT + UP).go(SPOT).grip(FIST)
    for position in afterwards:
        person.go(position)
    assert doubts(person) == ["the fingers close on air at keyframe 1, so nothing is held"]


def test_a_slip_gets_a_warning():
    person = Person().go(SPOT + UP).go(SPOT).grip(HOLDING).go(SPOT + UP).grip(FIST)
    (doubt,) = doubts(person)
    assert "slips out" in doubt


def test_a_grasp_a_second_try_and_a_fist_to_press_with_get_no_warning():
    assert not doubts(Person().go(SPOT + UP).go(SPOT).grip(FIST).grip(OPEN).grip(HOLDING))
    assert not doubts(Person().go(SPOT + UP).grip(FIST).go(SPOT).go(SPOT + UP))
    assert not doubts(Person().grip(FIST).go(SPOT + UP).go(SPOT).go(SPOT + UP).grip(OPEN))


def test_a_long_carry_is_planned():
    there = SPOT - [0, 0.4, 0]
    person = Person().go(SPOT + UP).go(SPOT).grip(HOLDING).go(SPOT + UP)
    keyframes = person.go(there + UP, hesitate=True).go(there).grip(OPEN).go(there + UP).keyframes()
    assert flags(keyframes) == GRASP + [(True, False), (False, True), (False, True)]


def test_a_hinged_door_gets_a_keyframe_at_least_every_twenty_degrees():
    person = Person().go(SPOT + UP).go(SPOT).grip(HOLDING)
    for angle in np.radians(np.linspace(0, 70, 15))[1:]:
        person.go(SPOT + 0.2 * np.array([np.cos(angle) - 1, np.sin(angle), 0]), angle, rest=0)
    keyframes = person.grip(OPEN).go(person.pose.position + UP, angle).keyframes()
    turns = [a.pose.angle_to(b.pose) for a, b in pairwise(keyframes[1:])]
    assert np.degrees(max(turns)) < 20 < 65 < np.degrees(sum(turns))


def test_marks_win_and_a_grip_stands_for_its_mark():
    halfway = (HOME.position + SPOT + UP) / 2
    person = Person().go(halfway).mark().go(SPOT + UP).go(SPOT).grip(HOLDING).mark()
    keyframes = person.go(SPOT + UP / 2).mark().go(SPOT + UP).keyframes()
    assert len(keyframes) == 3
    assert max(map(off, keyframes, (halfway, SPOT, SPOT + UP / 2))) < 0.004


def test_each_image_is_taken_at_rest_after_the_keyframe_before():
    person = Person().go(SPOT + UP).go(SPOT)
    closing = person.rows[-1][0]
    person.grip(HOLDING).go(SPOT + UP).keyframes()
    assert person.found[0].seen_at < 0.6
    assert closing + 0.6 < person.found[2].seen_at < closing + 1.1


@pytest.mark.parametrize("person", [Person().wait(3), Person().grip(FIST)])
def test_no_motion_is_refused(person):
    with pytest.raises(ValueError, match="does not move"):
        person.keyframes()
