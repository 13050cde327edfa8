"""What must hold however the hand is turned."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import load_settings
from lmm3dp_executor.guide import along_guide
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_executor.obstacles import split_cloud

ROBOT = load_settings(SETTINGS).robot
TABLE = np.mgrid[0:1:0.012, -0.5:0.5:0.012, 0:1].reshape(3, -1).T
rotations = st.integers(0, 10_000).map(lambda seed: Rotation.random(rng=seed))
quick = settings(derandomize=True, max_examples=25, deadline=None)


def rod(length):
    return np.linspace([0, 0, 0], [0, 0, length], 40)


@quick
@given(rotations, st.floats(0.03, 0.3))
def test_all_of_a_carried_thing_is_held_and_nothing_else(rotation, length):
    hand = Pose(np.array([0.5, 0, 0.35]), rotation)
    obstacles = split_cloud(np.r_[TABLE, hand.apply(rod(length))], hand, holding=True)
    assert np.allclose(obstacles.held, rod(length))
    assert len(obstacles.fixed) == len(TABLE)


def test_the_table_that_a_held_thing_still_stands_on_is_not_carried():
    hand = Pose(np.array([0.5, 0, 0.12]), HAND_DOWN)
    obstacles = split_cloud(np.r_[TABLE, hand.apply(rod(0.12))], hand, holding=True)
    assert 25 < len(obstacles.held) <= 40


@quick
@given(rotations.filter(lambda rotation: abs(rotation.apply([0, 0, 1])[1]) > 0.6))
def test_the_arm_finds_a_posture_for_any_hand_that_points_across_it(rotation):
    goal, model = Pose(np.array([0.5, 0, 0.35]), rotation), RobotModel(ROBOT)
    reached = model.tcp_pose(InverseKinematics(ROBOT).reach(goal, np.array(ROBOT.home)))
    assert reached.distance_to(goal) < 1e-3 and reached.angle_to(goal) < 1e-2


@pytest.mark.parametrize(
    ("reached", "onward"),
    [
        ([0.001, 0, 0], None),  # head on
        ([0.095, 0, 0], None),  # there
        ([0.003, 0.001, 0], [0.1, 0, 0]),  # a jerk
        ([0.04, 0.004, 0], [0.099, 0.0099, 0]),  # steered
        ([0.02, 0.02, 0], None),  # pushed aside
    ],
)
def test_a_stopped_pull_goes_on_the_way_it_was_steered(reached, onward):
    rest = along_guide(*map(Pose.from_xyzw, ([0, 0, 0], reached, [0.1, 0, 0])))
    assert (rest and rest.position.round(4).tolist()) == onward
