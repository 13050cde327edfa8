"""launch_testing: the launch file with the simulator's mock Franka, from start to a clean end.

pytest runs this where launch_testing is installed, as does `launch_test FILE`.
"""

import os
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import pytest
from action_msgs.msg import GoalStatus
from ament_index_python import get_package_share_directory

from lmm3dp.paths import SETTINGS
from lmm3dp.private_domain import private_domain
from lmm3dp.ros import read_true_scene
from lmm3dp_core.errors import ErrorCode
from lmm3dp_core.ros import call_action, connect_action, read_robot_state, spinning_node, wait_until
from lmm3dp_core.settings import load_settings
from lmm3dp_interfaces.action import RunTask

launch_testing = pytest.importorskip("launch_testing", reason="the ROS wheels lack launch_testing")

PATIENCE = 240
# A launch test takes no fixtures, and its processes outlive its test cases.
ISOLATION = ExitStack()


@pytest.mark.launch_test
def generate_test_description():
    from launch import LaunchDescription
    from launch.actions import IncludeLaunchDescription
    from launch_testing.actions import ReadyToTest

    ISOLATION.enter_context(private_domain())
    os.environ["LMM3DP_HOME"] = ISOLATION.enter_context(tempfile.TemporaryDirectory())
    path = Path(get_package_share_directory("lmm3dp"), "launch", "kitchen.launch.py")
    arguments = {"seed": "2", "planner": "offline", "rviz": "false"}
    kitchen = IncludeLaunchDescription(str(path), launch_arguments=arguments.items())
    return LaunchDescription([kitchen, ReadyToTest()])


class TestTasks(unittest.TestCase):
    def setUp(self):
        self.node = self.enterContext(spinning_node("launch_test"))
        self.client = connect_action(self.node, RunTask, "/run_task")

    def wash(self, cancel):
        goal = RunTask.Goal(instruction="Wash the pineapple.")
        return call_action(self.client, goal, cancel, PATIENCE)

    def test_1_a_task_is_cancelled(self):
        robot, cancel = load_settings(SETTINGS).robot, Event()
        with ThreadPoolExecutor() as pool:
            task = pool.submit(self.wash, cancel)
            left_home = wait_until(
                lambda: not robot.is_home(read_robot_state(self.node, robot).joints), PATIENCE
            )
            cancel.set()
        assert left_home
        assert task.result().status == GoalStatus.STATUS_CANCELED
        assert task.result().result.error_code == ErrorCode.CANCELLED

    def test_2_a_task_succeeds(self):
        response = self.wash(Event())
        assert response.status == GoalStatus.STATUS_SUCCEEDED, response.result.message
        scene = read_true_scene(self.node)
        assert (scene.objects["pineapple"], scene.fixtures["faucet"]) == ("sink", "on")


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_process_exits_cleanly(self, proc_info):
        from launch_testing.asserts import assertExitCodes

        with ISOLATION:
            assert len(proc_info.process_names()) == 6
            assertExitCodes(proc_info)
