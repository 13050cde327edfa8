"""What stops a move or the fingers, by itself and on the simulated arm."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.force_guard import ForceGuard
from lmm3dp_core.motion import Keyframe, Trajectory
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import load_settings
from lmm3dp_evaluation.wiring import direct_executor
from lmm3dp_sim.demonstrator import demonstrate
from lmm3dp_sim.direct import DirectArm
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

CELL = load_settings(SETTINGS)
ROBOT = RobotModel(CELL.robot)
FAR_AWAY = np.array([[3.0, 0, 0]])
STRETCHED = np.array([0, 0.5, 0, -0.467, 0, 2.2, -0.8])  # the elbow is straight


def first_trip(start, direction):
    """By how much the force must change that way, with a limit of 10 N."""
    guard = ForceGuard(10)
    for change in np.arange(0, 100, 0.1):
        guard.note(np.add(start, change * np.array(direction)), np.zeros(7))
        if guard.tripped:
            break
    return change


@pytest.mark.parametrize("direction", [(0, 0, 1), (0, 0, -1), (1, 0, 0)])
def test_a_load_changes_nothing_of_how_hard_the_hand_presses(direction):
    assert first_trip((0.1, 0, -4.95), direction) == pytest.approx(10, abs=0.15)


def test_to_back_off_from_a_hard_press_is_no_contact():
    assert first_trip((0.1, 0, 25), (0, 0, -1)) == pytest.approx(25 + 5, abs=0.15)


def test_a_driver_that_only_ever_sends_zeros_gets_no_whole_move():
    guard = ForceGuard(10, planned=True)
    guard.note(np.zeros(3), np.zeros(7))
    assert not guard.tripped
    guard.note(np.zeros(3), np.full(7, 0.6))
    with pytest.raises(Lmm3dpError, match="wrench_topic"):
        guard.raise_if_numb()


def joint_move(world, goal, seconds):
    ends = np.array([world.arm.positions, goal])
    return Trajectory(np.array([0, seconds]), ends, np.zeros((2, 7)))


def test_near_a_singularity_a_move_stops_and_only_a_planned_one_leads_out():
    world = World(CELL, Scenario(), 0)
    arm, executor = DirectArm(world), direct_executor(CELL, world)
    beyond = STRETCHED + 0.3 * np.eye(7)[3]
    with pytest.raises(Lmm3dpError, match=r"UNREACHABLE.*singularity"):
        arm.follow(joint_move(world, beyond, 6), Event(), 30, planned=True)
    assert world.arm.positions[3] < STRETCHED[3]
    assert not world.arm.reported_force.any()

    stopped = world.arm.positions
    with pytest.raises(Lmm3dpError, match="singularity"):
        arm.follow(joint_move(world, CELL.robot.home, 6), Event(), 20)
    assert world.arm.positions == pytest.approx(stopped, abs=1e-3)
    executor.go_home(FAR_AWAY, Event())
    assert CELL.robot.is_home(world.arm.positions)


@pytest.mark.parametrize("offset", [0.011, 0.017])
def test_a_hand_a_little_off_a_fixed_handle_finds_its_middle(offset):
    world = World(CELL, Scenario(), 0)
    executor = direct_executor(CELL, world)
    approach, grip, *_ = demonstrate(world.true_state, "open", "right_drawer")
    aside = offset * grip.pose.rotation.apply([0, 1, 0])
    for keyframe in (approach, grip):
        moved = replace(keyframe, pose=keyframe.pose.translated(aside))
        executor.move_to_keyframe(moved, FAR_AWAY, Event())
    assert world.robot_state().holding
    assert world.true_state.tcp_pose().distance_to(grip.pose) < 0.006
    assert np.linalg.norm(world.arm.external_force) < CELL.motion.contact_stop_force


def test_fingers_that_push_the_arm_open_again():
    world = World(CELL, Scenario(), 0)
    executor = direct_executor(CELL, world)
    approach, grip, *_ = demonstrate(world.true_state, "open", "right_drawer")
    aside = 0.028 * grip.pose.rotation.apply([0, 1, 0])
    executor.move_to_keyframe(
        Keyframe(approach.pose.translated(aside), True, True), FAR_AWAY, Event()
    )
    with pytest.raises(Lmm3dpError, match=r"GRASP_MISSED.*pushed the arm"):
        executor.move_to_keyframe(
            Keyframe(grip.pose.translated(aside), False, False), FAR_AWAY, Event()
        )
    assert world.robot_state().gripper_open
    assert np.linalg.norm(world.arm.external_force) < 5
    assert not world.arm.reflex
