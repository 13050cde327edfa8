import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import PANDA_MJCF, RobotModel, twin_with_room
from lmm3dp_core.settings import load_settings
from lmm3dp_core.urdf import to_urdf

PANDA = load_settings(SETTINGS).robot
READY = RobotState(np.array([0, -1, 0, -3, 0, 2, 1]) * np.pi / 4, 0.08)


def test_the_ready_pose_is_where_franka_has_it():
    tcp = RobotModel(PANDA).tcp_pose(READY.joints)
    assert np.allclose(tcp.position, [0.3069, 0, 0.4869], atol=2e-4)
    assert tcp.rotation.approx_equal(HAND_DOWN, 1e-6)


def test_the_arm_covers_itself_but_not_what_is_between_its_fingers():
    robot = RobotModel(PANDA)
    assert robot.covers(robot.surface_points(READY), READY).all()
    assert not robot.covers(robot.tcp_pose(READY.joints).position[None], READY).any()


def profile(folder, text):
    (folder / "robot.yaml").write_text(f"robot: {{{text}}}")
    return load_settings(SETTINGS, folder / "robot.yaml").robot


def test_longer_fingers_move_the_fingertips_and_not_the_hand(tmp_path):
    robot = RobotModel(profile(tmp_path, "fingertips: [0, 0, 0.1534]"))
    tcp = robot.tcp_pose(READY.joints)
    assert np.allclose(tcp.position, [0.3069, 0, 0.4369], atol=2e-4)
    assert (tcp @ robot.hand_in_tcp).distance_to(robot.link_poses(READY)["hand"]) < 1e-9


def test_a_model_is_found_from_the_file_that_names_it(tmp_path):
    shutil.copytree(PANDA_MJCF.parent, tmp_path / "tall")
    model = tmp_path / "tall" / PANDA_MJCF.name
    model.write_text(model.read_text().replace('pos="0 0 0.333"', 'pos="0 0 0.433"'))
    tall = profile(tmp_path, f"model: tall/{model.name}")
    assert RobotModel(tall).tcp_pose(READY.joints).position[2] == pytest.approx(0.5869, abs=2e-4)
    assert (tmp_path / "tall" / "meshes" / "hand_hull.stl").as_uri() in to_urdf(tall)


@pytest.mark.parametrize(("content", "cause"), [(None, "arm.xml"), ("<mujoco/>", "needs 9 joints")])
def test_a_model_that_is_no_such_arm_is_refused_by_name(content, cause, tmp_path):
    if content:
        (tmp_path / "arm.xml").write_text(content)
    with pytest.raises(Lmm3dpError, match=f"BAD_CONFIGURATION.*{cause}.*robot.model"):
        RobotModel(profile(tmp_path, "model: arm.xml"))


def test_a_state_reads_the_gap_by_its_own_hands_thresholds(tmp_path):
    wide = profile(tmp_path, "empty_grip_width: 0.01, open_grip_width: 0.13, max_grip_width: 0.14")
    gaps = (0.005, 0.08, 0.14)
    assert [wide.state(READY.joints, gap).holding for gap in gaps] == [False, True, False]
    assert [PANDA.state(READY.joints, gap).holding for gap in gaps] == [True, False, False]
    with pytest.raises(Lmm3dpError, match="must rise"):
        profile(tmp_path, "open_grip_width: 0.13")


def test_a_folded_arm_touches_itself():
    robot = RobotModel(PANDA)
    assert not robot.touches_itself(READY)
    assert robot.touches_itself(RobotState(np.array([0, 0.3, 0, -3.05, 0, 1.0, 0]), 0.08))


@pytest.mark.parametrize("twist", [-1.5, 1.5])
@pytest.mark.parametrize("yaw", np.linspace(-3, 3, 7))
def test_the_twin_with_room_keeps_the_last_joint_within_its_limits(yaw, twist):
    robot = RobotModel(PANDA)
    centred = robot.tcp_pose(READY.joints * [1, 1, 1, 1, 1, 1, 0])
    wanted = Pose(centred.position, Rotation.from_euler("z", yaw) * HAND_DOWN)
    chosen = Pose(wanted.position, twin_with_room(wanted, twist))
    assert np.sin(chosen.angle_to(wanted)) == pytest.approx(0, abs=1e-6)
    last_joint = centred.twist_to(chosen)
    assert max(abs(last_joint), abs(last_joint + twist)) < 2.4
