"""The limits of teleoperation."""

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from lmm3dp.paths import CONTROLLERS, SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Box, load_settings
from lmm3dp_executor.servo import PERIOD, Servo
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

CELL = load_settings(SETTINGS)
ROBOT = RobotModel(CELL.robot)
START = RobotState(np.array(CELL.robot.home), 0.08)
HAND = ROBOT.tcp_pose(START.joints)


def follow(servo, target, steps=200):
    state, path = START, [HAND.position]
    while len(path) <= steps and (step := servo.step(state, target)):
        assert not step.velocities[-1].any()
        state = RobotState(step.positions[-1], 0.08)
        path.append(ROBOT.tcp_pose(state.joints).position)
    return np.array(path)


@pytest.mark.parametrize(("shift", "share"), [([0, 0.2, 0], 1), ([0, 0, -0.2], 0.4)])
def test_it_arrives_within_the_speed_limit_which_is_lower_head_on(shift, share):
    path = follow(Servo(CELL), HAND.translated(shift))
    assert path[-1] - HAND.position == pytest.approx(shift, abs=0.001)
    peak = np.linalg.norm(np.diff(path, axis=0), axis=1).max() / PERIOD
    assert peak == pytest.approx(share * CELL.motion.contact_speed, rel=0.05)


@pytest.mark.parametrize("speed", [0.04, 0.1])
def test_a_hand_that_holds_half_a_kilogram_rises_as_told(speed):
    motion = CELL.motion.model_copy(update={"contact_speed": speed})
    roomy = CELL.model_copy(
        update={"motion": motion, "workspace": Box(low=(0, -1, 0), high=(1, 1, 1))}
    )
    servo, world = Servo(roomy), World(CELL, Scenario(), 0)
    world.true_state.data.body("panda_hand").xfrc_applied[2] = -0.5 * 9.81
    world.step(1)
    start = ROBOT.tcp_pose(world.arm.positions)
    heights = [0.0]
    for _ in range(40):
        if step := servo.step(world.robot_state(), start.translated([0, 0, 0.05])):
            world.arm.start(step)
        world.step(PERIOD)
        heights.append(ROBOT.tcp_pose(world.arm.positions).position[2] - start.position[2])
    assert heights[-1] == pytest.approx(0.05, abs=0.002)
    assert min(heights) > -0.002
    assert np.diff(heights).max() / PERIOD < 1.1 * speed


def test_the_real_controller_goes_on_from_its_setpoint_as_the_simulated_one_does():
    controller = yaml.safe_load(CONTROLLERS.read_text())["/**/fr3_arm_controller"]
    assert controller["ros__parameters"]["interpolate_from_desired_state"] is True


def test_the_steps_do_not_run_away_from_a_hand_that_is_held_back():
    servo, far = Servo(CELL), HAND.translated([0, 0.3, 0])
    *_, last = filter(None, (servo.step(START, far) for _ in range(30)))
    assert ROBOT.tcp_pose(last.positions[-1]).distance_to(HAND) < 0.061
    servo.restart()
    assert ROBOT.tcp_pose(servo.step(START, far).positions[-1]).distance_to(HAND) < 0.011


def test_it_stops_at_the_workspaces_edge():
    path = follow(Servo(CELL), HAND.translated([0, 0, 5]))
    assert path[-1, 2] == pytest.approx(CELL.workspace.high[2], abs=0.001)


def test_it_stops_short_of_fixed_geometry():
    shelf = Box(low=(0.3, -1, -1), high=(1, 1, 0.2))
    servo = Servo(CELL.model_copy(update={"fixed_geometry": (shelf,)}))
    assert 0.2 < follow(servo, HAND.translated([0, 0, -0.3]))[-1, 2] < 0.23


def test_after_a_contact_it_only_backs_away():
    servo, down = Servo(CELL), HAND.translated([0, 0, -0.02])
    assert servo.step(START, down)
    servo.note_contact(START)
    assert servo.step(START, down) is None
    assert servo.step(START, HAND.translated([0, 0, 0.02]))
    with pytest.raises(Lmm3dpError, match="met something again"):
        servo.note_contact(START)


def test_a_turn_that_met_something_does_not_go_on():
    servo = Servo(CELL)
    onward, back = (
        HAND @ Pose(np.zeros(3), Rotation.from_euler("z", turn)) for turn in (0.5, -0.5)
    )
    assert servo.step(START, onward)
    servo.note_contact(START)
    assert servo.step(START, onward) is None
    assert servo.step(START, back)
