import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel, twin_with_room

READY = RobotState(np.array([0, -1, 0, -3, 0, 2, 1]) * np.pi / 4, 0.08)


def test_the_ready_pose_is_where_franka_has_it():
    tcp = RobotModel().tcp_pose(READY.joints)
    assert np.allclose(tcp.position, [0.3069, 0, 0.4869], atol=2e-4)
    assert tcp.rotation.approx_equal(HAND_DOWN, 1e-6)


def test_the_arm_covers_itself_but_not_what_is_between_its_fingers():
    robot = RobotModel()
    assert robot.covers(robot.surface_points(READY), READY).all()
    assert not robot.covers(robot.tcp_pose(READY.joints).position[None], READY).any()


def test_a_folded_arm_touches_itself():
    robot = RobotModel()
    assert not robot.touches_itself(READY)
    assert robot.touches_itself(RobotState(np.array([0, 0.3, 0, -3.05, 0, 1.0, 0]), 0.08))


@pytest.mark.parametrize("twist", [-1.5, 1.5])
@pytest.mark.parametrize("yaw", np.linspace(-3, 3, 7))
def test_the_twin_with_room_keeps_the_last_joint_within_its_limits(yaw, twist):
    robot = RobotModel()
    centred = robot.tcp_pose(READY.joints * [1, 1, 1, 1, 1, 1, 0])
    wanted = Pose(centred.position, Rotation.from_euler("z", yaw) * HAND_DOWN)
    chosen = Pose(wanted.position, twin_with_room(wanted, twist))
    assert np.sin(chosen.angle_to(wanted)) == pytest.approx(0, abs=1e-6)
    last_joint = centred.twist_to(chosen)
    assert max(abs(last_joint), abs(last_joint + twist)) < 2.4
