"""The limits of teleoperation."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Box, load_settings
from lmm3dp_executor.servo import HORIZON, Servo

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
    peak = 1.5 * np.linalg.norm(np.diff(path, axis=0), axis=1).max() / HORIZON
    assert peak == pytest.approx(share * CELL.motion.contact_speed, rel=0.05)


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
