"""The launch file, under ROS's own `ros2 launch`."""

import re
import signal
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

import pytest
from ament_index_python import get_package_share_directory

from franka_msgs.srv import SetFullCollisionBehavior
from graph_tools import LMM3DP, NODE_NAMES, PATIENCE, Background, run_to_end, running_only
from lmm3dp.graph import ARGUMENTS
from lmm3dp_core.ros import ActionLink, connect_service
from lmm3dp_executor.ros.controllers import GRAVITY_COMPENSATION, Controllers
from lmm3dp_executor.ros.start_arm import THRESHOLDS
from lmm3dp_interfaces.action import RunTask

# Not `launch`: the top-level folder of that name imports as an empty package.
pytestmark = pytest.mark.skipif(
    not find_spec("ros2launch"), reason="needs `ros2 launch`, which the ROS wheels lack"
)

LAUNCH = ["ros2", "launch", "lmm3dp", "kitchen.launch.py"]
CELL = ["robot:=franka", "robot_ip:=127.0.0.1", "motion_planner:=builtin"]
CELL += ["front_serial:=012345", "wrist_serial:=_678"]


def test_every_argument_is_described():
    listing = run_to_end(*LAUNCH, "--show-args").stdout
    for name, argument in ARGUMENTS.items():
        assert f"'{name}'" in listing
        assert argument.description in listing


def test_a_misspelt_argument_is_named():
    ended = run_to_end(*LAUNCH, "planer:=offline")
    assert ended.returncode == 1
    assert "unknown launch argument 'planer'" in ended.stdout + ended.stderr
    assert "process started" not in ended.stdout


def test_a_python_outside_the_environment_can_read_the_launch_file():
    """Such as the system's, in which a `ros2` from apt runs."""
    path = Path(get_package_share_directory("lmm3dp"), "launch", "kitchen.launch.py")
    program = (
        "import runpy, sys, launch_ros.actions, launch_ros.parameter_descriptions;"
        "sys.path = [each for each in sys.path if each != sys.argv[1]];"
        "print(runpy.run_path(sys.argv[2])['generate_launch_description']())"
    )
    ended = run_to_end(sys.executable, "-Pc", program, sysconfig.get_path("purelib"), path)
    assert "LaunchDescription" in ended.stdout, ended.stderr


def test_the_graph_starts_and_stops_cleanly(node, tmp_path):
    client = ActionLink(node, RunTask, "/run_task")
    with Background([*LAUNCH, "seed:=2", "--noninteractive"], tmp_path / "log") as launch:
        launch.wait_for(client.server_is_ready)
        launch.wait_for(lambda: set(node.get_node_names()) >= NODE_NAMES)
        launch.children()
        launch.process.send_signal(signal.SIGINT)
        assert launch.process.wait(PATIENCE) == 0
        assert not launch.survivors()
    assert launch.output.count("process has finished cleanly") == len(NODE_NAMES), launch.output


RECORDER = f"""#!{sys.executable}
import signal, sys
files = [open(word).read() for word in sys.argv if "launch_params" in word]
print("recorded", *sys.argv[1:], *" ".join(files).split(), flush=True)
signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.pause()
"""
BRINGUP = """
from launch import LaunchDescription
from launch.actions import LogInfo
from launch.substitutions import LaunchConfiguration as Given

def generate_launch_description():
    names = ("robot_type", "robot_ip", "load_gripper", "controllers_yaml")
    return LaunchDescription([LogInfo(msg=[f"{name}=", Given(name)]) for name in names])
"""


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Programs that only say what they were given stand in front of any real drivers."""
    files = {
        "lib/realsense2_camera/realsense2_camera_node": RECORDER,
        "lib/controller_manager/spawner": RECORDER.removesuffix("signal.pause()\n"),
        "share/franka_bringup/launch/franka.launch.py": BRINGUP,
    }
    index = "share/ament_index/resource_index/packages"
    for name, text in (files | {f"{index}/{name.split('/')[1]}": "" for name in files}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")


@pytest.fixture
def controllers(node):
    """The simulator, in the place of franka_ros2's controller manager."""
    with running_only({"simulator"}, profile="fr3"):
        connect_service(node, SetFullCollisionBehavior, THRESHOLDS)
        yield Controllers(node, "fr3_arm_controller")


def test_a_real_cell_does_not_start_without_its_thresholds(stand_ins, controllers):
    ended = run_to_end(*LAUNCH, *CELL, "nodes:=arm")
    assert "refused the reflex's thresholds" in ended.stdout


def test_a_real_cells_drivers_get_their_arguments(stand_ins, controllers, tmp_path):
    controllers.hand_to(None)
    with Background([*LMM3DP, "up", *CELL, "nodes:=arm,cameras"], tmp_path / "log") as launch:
        launch.wait_for(lambda: launch.output.count("recorded") == 3)
        launch.wait_for(lambda: "calibrate`" in launch.output)
        launch.wait_for(lambda: controllers.in_command() == controllers.holding)
    for expected in (
        "robot_type=fr3",
        "robot_ip=127.0.0.1",
        "load_gripper=true",
        "fr3_controllers.yaml",
        f"recorded fr3_arm_controller {GRAVITY_COMPENSATION} --inactive",
        "__node:=front -r __ns:=/camera .*camera_name: front .*serial_no: _012345",
        "__node:=wrist -r __ns:=/camera .*640x480x30 .*serial_no: _678 .*align_depth.enable: true",
    ):
        assert re.search(expected, launch.output), launch.output
