"""The executor and the built-in planner, on the simulated arm."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import load_settings
from lmm3dp_evaluation.wiring import direct_executor
from lmm3dp_executor.builtin_planner import BuiltinPlanner
from lmm3dp_sim.demonstrator import demonstrate
from lmm3dp_sim.direct import DirectArm
from lmm3dp_sim.judge import true_scene
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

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


@pytest.fixture
def world():
    return World(CELL, Scenario(), 0)


def test_a_contact_move_stops_on_the_counter_without_a_reflex(world):
    executor = direct_executor(CELL, world)
    executor.move_to_keyframe(Keyframe(hand_at(0.5, 0, -0.06), True, False), NOTHING, Event())
    assert not world.arm.reflex
    assert ROBOT.tcp_pose(world.arm.positions).position[2] == pytest.approx(0.009, abs=0.004)


def test_a_straight_move_that_is_stopped_far_short_is_blocked_and_keeps_hold():
    world = World(CELL, Scenario(objects={"duck": "gripper"}), 0)
    with pytest.raises(Lmm3dpError, match=r"BLOCKED: .* \d+ cm short"):
        direct_executor(CELL, world).move_to_keyframe(
            Keyframe(hand_at(0.5, 0, -0.075), True, False), NOTHING, Event()
        )
    assert world.robot_state().holding
    assert not world.arm.reflex


def test_a_lever_swept_far_past_its_stop_is_not_blocked(world):
    executor, state = direct_executor(CELL, world), world.true_state
    approach, start, end, away = demonstrate(state, "on", "faucet")
    further = 0.25 * (end.pose.position - start.pose.position)
    for keyframe in (approach, start):
        executor.move_to_keyframe(keyframe, TABLE[:1], Event())
    for keyframe in (end, away):
        aim = keyframe.pose.translated(further)
        executor.move_to_keyframe(replace(keyframe, pose=aim), NOTHING, Event())
        assert ROBOT.tcp_pose(world.arm.positions).distance_to(aim) > 0.08
    assert true_scene(state).fixtures["faucet"] == "on"


def test_an_empty_hand_that_lands_on_the_furniture_is_blocked(world):
    executor = direct_executor(CELL, world)
    executor.move_to_keyframe(Keyframe(hand_at(0.44, 0.53, 0.3), True, True), TABLE, Event())
    with pytest.raises(Lmm3dpError, match="BLOCKED"):
        executor.move_to_keyframe(
            Keyframe(hand_at(0.44, 0.53, -0.06), True, False), NOTHING, Event()
        )


@pytest.mark.parametrize("askew", [-0.03, 0.015])
def test_a_drawer_pulled_askew_still_opens(world, askew):
    executor, state = direct_executor(CELL, world), world.true_state
    approach, grip, pull, _ = demonstrate(state, "open", "right_drawer")
    for keyframe in (approach, grip, replace(pull, pose=pull.pose.translated([askew, 0, 0]))):
        executor.move_to_keyframe(keyframe, TABLE, Event())
    assert true_scene(state).fixtures["right_drawer"] == "open"
    assert not world.arm.reflex


def test_pressing_on_regardless_trips_the_reflex(world):
    path = BuiltinPlanner(CELL).plan_straight(HOME, hand_at(0.5, 0, -0.07))
    with pytest.raises(Lmm3dpError, match="REFLEX"):
        DirectArm(world).follow(path, Event(), stop_force=None)


@pytest.mark.parametrize(
    ("position", "avoid", "cloud", "code"),
    [
        ((1.5, 0, 0.2), True, TABLE, ErrorCode.OUTSIDE_WORKSPACE),
        ((np.nan, 0, 0.2), False, TABLE, ErrorCode.OUTSIDE_WORKSPACE),
        ((0.84, -0.7, 0.3), True, TABLE, ErrorCode.UNREACHABLE),
        ((0.84, -0.7, 0.3), False, TABLE, ErrorCode.UNREACHABLE),
        ((0.5, 0, 0), True, TABLE, ErrorCode.NO_MOTION_PLAN),
        ((0.5, 0, -0.089), False, TABLE, ErrorCode.NO_MOTION_PLAN),
        ((0.5, 0, 0.2), True, NOTHING, ErrorCode.EMPTY_CLOUD),
    ],
)
def test_a_bad_keyframe_is_refused_before_any_motion(world, position, avoid, cloud, code):
    before = world.time
    with pytest.raises(Lmm3dpError) as raised:
        direct_executor(CELL, world).move_to_keyframe(
            Keyframe(hand_at(*position), False, avoid), cloud, Event()
        )
    assert (raised.value.code, world.time) == (code, before)
