"""What the executor relies on, of the built-in planner and of MoveIt alike."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import load_settings
from lmm3dp_executor.builtin_planner import BuiltinPlanner
from lmm3dp_executor.factory import has_moveit
from lmm3dp_executor.obstacles import Obstacles, split_cloud

CELL = load_settings(SETTINGS)
ROBOT = RobotModel(CELL.robot)
HOME = RobotState(np.array(CELL.robot.home), 0.08)
NOTHING = np.empty((0, 3))


def hand_at(*position):
    return Pose(np.array(position), Rotation.from_euler("z", np.pi / 2) * HAND_DOWN)


def block(low, high):
    axes = (np.arange(start, end + 1e-6, 0.01) for start, end in zip(low, high, strict=True))
    return np.stack(np.meshgrid(*axes), -1).reshape(-1, 3)


TABLE = block((0.2, -0.3, 0), (0.8, 0.3, 0))


@pytest.fixture(scope="module", params=["builtin", "moveit"])
def planner(request, isolation):
    if request.param == "builtin":
        return BuiltinPlanner(CELL)
    if not has_moveit():
        pytest.skip("needs moveit_py, which the ROS wheels lack")
    from lmm3dp_executor.ros.moveit_planner import MoveItPlanner

    return MoveItPlanner(CELL)


def test_a_planned_move_goes_around_a_wall_within_the_limits(planner):
    wall = block((0.35, 0, 0), (0.65, 0, 0.2))
    left = planner.plan_free(HOME, hand_at(0.5, 0.2, 0.1), Obstacles(TABLE, NOTHING)).positions[-1]
    goal, obstacles = hand_at(0.5, -0.2, 0.1), Obstacles(np.r_[TABLE, wall], NOTHING)
    path = planner.plan_free(RobotState(left, 0.08), goal, obstacles)

    arm = np.concatenate([ROBOT.surface_points(RobotState(q, 0.08)) for q in path.positions])
    assert KDTree(wall).query(arm, distance_upper_bound=0.1)[0].min() > 0.008
    assert ROBOT.tcp_pose(path.positions[-1]).distance_to(goal) < 0.001
    limit = CELL.motion.speed_scale * np.array(CELL.robot.max_velocity)
    assert (np.abs(path.velocities) <= 1.02 * limit).all()
    assert not path.velocities[[0, -1]].any()


def test_a_straight_move_is_straight_and_slow(planner):
    start = ROBOT.tcp_pose(HOME.joints)
    path = planner.plan_straight(HOME, start.translated([0, 0, -0.2]))
    points = np.array([ROBOT.tcp_pose(q).position for q in path.positions])
    assert np.abs(points[:, :2] - start.position[:2]).max() < 0.001
    speeds = -np.diff(points[:, 2]) / np.diff(path.times)
    assert speeds.max() == pytest.approx(CELL.motion.contact_speed, rel=0.1)


def test_what_the_hand_holds_moves_with_it_and_must_clear_things_too(planner):
    hand = ROBOT.tcp_pose(HOME.joints)
    load = block(hand.position - [0.02, 0.02, 0.07], hand.position + 0.02)
    obstacles = split_cloud(np.r_[TABLE, load], hand, holding=True)
    assert (len(obstacles.fixed), len(obstacles.held)) == (len(TABLE), len(load))
    low = hand_at(0.5, 0, 0.07)
    planner.plan_free(HOME, low, Obstacles(TABLE, NOTHING))
    with pytest.raises(Lmm3dpError, match="NO_MOTION_PLAN"):
        planner.plan_free(HOME, low, obstacles)


def test_a_straight_move_enters_the_cloud_and_a_planned_one_leaves_it(planner):
    touching = planner.plan_straight(HOME, hand_at(0.5, 0, 0.012)).positions[-1]
    assert ROBOT.tcp_pose(touching).distance_to(hand_at(0.5, 0, 0.012)) < 0.001
    path = planner.plan_free(RobotState(touching, 0.08), HOME.joints, Obstacles(TABLE, NOTHING))
    assert path.positions[[0, -1]] == pytest.approx(np.array([touching, HOME.joints]), abs=1e-3)
    assert (np.diff(path.times) > 0).all()


def test_a_move_of_no_length_is_no_error(planner):
    for path in (
        planner.plan_straight(HOME, ROBOT.tcp_pose(HOME.joints)),
        planner.plan_free(HOME, HOME.joints, Obstacles(TABLE, NOTHING)),
    ):
        assert np.abs(path.positions - HOME.joints).max() < 1e-3
        assert path.times[-1] > 0


@pytest.mark.parametrize(
    ("position", "straight", "code"),
    [
        ((0.84, -0.7, 0.3), False, "UNREACHABLE"),
        ((0.84, -0.7, 0.3), True, "UNREACHABLE"),
        ((0.5, 0, 0), False, "NO_MOTION_PLAN"),
        ((0.5, 0, -0.089), True, "NO_MOTION_PLAN"),
    ],
)
def test_a_goal_that_cannot_be_is_named(planner, position, straight, code):
    with pytest.raises(Lmm3dpError, match=code):
        if straight:
            planner.plan_straight(HOME, hand_at(*position))
        else:
            planner.plan_free(HOME, hand_at(*position), Obstacles(TABLE, NOTHING))
