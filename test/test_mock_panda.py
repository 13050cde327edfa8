"""The executor alone, with MoveIt, on MoveIt's mock Panda under ros2_control."""

import signal
from threading import Event

import numpy as np
import pytest
from ament_index_python import get_packages_with_prefixes

from graph_tools import PATIENCE, Background
from lmm3dp import graph
from lmm3dp.launch_arguments import settings_of
from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import ActionLink, call_action, read_robot_state
from lmm3dp_core.ros.messages import to_cloud, to_keyframe
from lmm3dp_interfaces.action import MoveToKeyframe

NEEDED = {"moveit_py", "moveit_resources_panda_moveit_config", "controller_manager", "ros2launch"}
MISSING = sorted(NEEDED - get_packages_with_prefixes().keys())
# A mark: under launch_testing's plugin, a skip at import would skip the whole folder.
pytestmark = pytest.mark.skipif(bool(MISSING), reason=f"needs {', '.join(MISSING)}")

TABLE = np.mgrid[0.2:0.8:0.01, -0.3:0.3:0.01, 0:1].reshape(3, -1).T


def test_it_plans_a_move_goes_straight_and_works_the_gripper(node, tmp_path):
    robot = settings_of(graph.resolve({"robot": "mock"})).robot
    executor = ActionLink(node, MoveToKeyframe, "/move_to_keyframe")
    command = ["ros2", "launch", "lmm3dp", "kitchen.launch.py", "robot:=mock", "--noninteractive"]
    above = Pose(np.array([0.5, 0.1, 0.25]), HAND_DOWN)
    with Background(command, tmp_path / "log") as launch:
        launch.wait_for(executor.server_is_ready)
        for keyframe in (
            Keyframe(above, gripper_open=True, avoid_collisions=True),
            Keyframe(above.translated([0, 0, -0.1]), gripper_open=False, avoid_collisions=False),
        ):
            goal = MoveToKeyframe.Goal(keyframe=to_keyframe(keyframe))
            goal.obstacles = to_cloud(TABLE, robot.base_frame)
            result = call_action(executor, goal, Event(), PATIENCE).result
            assert result.success, result.message
            state = read_robot_state(node, robot)
            assert RobotModel(robot).tcp_pose(state.joints).distance_to(keyframe.pose) < 0.003
            assert state.gripper_open == keyframe.gripper_open
        launch.children()
        launch.process.send_signal(signal.SIGINT)
        assert launch.process.wait(PATIENCE) == 0
        assert not launch.survivors()
