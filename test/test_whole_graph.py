"""One `up`, used from outside. The tests share it, and run in this order."""

import json
import signal
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from threading import Event
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path as PathMessage
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from graph_tools import (
    LMM3DP,
    NODE_NAMES,
    PATIENCE,
    Background,
    assert_comes_to_rest,
    run_to_end,
    travel,
    watching_joints,
)
from lmm3dp.paths import RVIZ_LAYOUT
from lmm3dp.ros import read_true_scene
from lmm3dp_core.errors import ErrorCode
from lmm3dp_core.ros import call_action, connect_action, subscribed, wait_until
from lmm3dp_core.ros.messages import LATCHED
from lmm3dp_interfaces.action import RunTask
from tf2_msgs.msg import TFMessage

DUCK = "Put the duck in the sink."
SHOWN_BY = {
    "RobotModel": String,
    "Image": Image,
    "PointCloud2": PointCloud2,
    "Pose": PoseStamped,
    "Path": PathMessage,
    "Marker": Marker,
    "MarkerArray": MarkerArray,
}


@pytest.fixture(scope="module", autouse=True)
def up(isolation, tmp_path_factory):
    with Background([*LMM3DP, "up", "seed:=2"], tmp_path_factory.mktemp("up") / "log") as up:
        up.wait_for(lambda: "Ready" in up.output)
        yield up


@pytest.fixture(scope="module")
def run_task(node, up):
    client = connect_action(node, RunTask, "/run_task")
    return lambda text: call_action(client, RunTask.Goal(instruction=text), Event(), PATIENCE)


def test_the_nodes_run_and_the_seed_is_printed(node, up):
    up.wait_for(lambda: set(node.get_node_names()) >= NODE_NAMES)
    assert "seed:=2" in up.output


@pytest.mark.parametrize(
    ("instruction", "code"),
    [(" ", ErrorCode.EMPTY_INSTRUCTION), ("Juggle the moon.", ErrorCode.NOT_UNDERSTOOD)],
)
def test_a_bad_instruction_is_named_and_moves_nothing(node, run_task, instruction, code):
    with watching_joints(node) as seen:
        response = run_task(instruction)
    assert (response.status, response.result.error_code) == (GoalStatus.STATUS_ABORTED, code)
    assert not response.result.steps
    assert travel(seen) < 0.002


def test_a_second_goal_is_busy_and_ctrl_c_on_the_client_stops_the_arm(node, run_task, tmp_path):
    with (
        watching_joints(node) as seen,
        Background([*LMM3DP, "task", DUCK], tmp_path / "log") as task,
    ):
        task.wait_for(lambda: travel(seen) > 0.02)
        second = run_task("Wash the pineapple.")
        task.process.send_signal(signal.SIGINT)
        assert task.process.wait(PATIENCE) == 130
    assert (second.status, second.result.error_code) == (GoalStatus.STATUS_ABORTED, ErrorCode.BUSY)
    assert "Traceback" not in task.output
    assert_comes_to_rest(node)
    assert read_true_scene(node).objects["duck"] != "sink"


@pytest.fixture(scope="module")
def displayed(node):
    """The latest message of each display of the RViz layout, from now on."""
    displays = yaml.safe_load(RVIZ_LAYOUT.read_text())["Visualization Manager"]["Displays"]
    latest = {}

    def note(display, message):
        latest[display["Name"]] = message

    with ExitStack() as stack:
        for display in displays:
            topic = display.get("Topic") or display["Description Topic"]
            qos = 1 if topic["Durability Policy"] == "Volatile" else LATCHED
            kind = SHOWN_BY[display["Class"].removeprefix("rviz_default_plugins/")]
            stack.enter_context(subscribed(node, kind, topic["Value"], partial(note, display), qos))
        yield latest, [display["Name"] for display in displays]


def test_a_plain_rclpy_client_gets_the_duck_into_the_sink(node, displayed):
    client = run_to_end(sys.executable, str(Path(__file__).with_name("plain_client.py")), DUCK)
    assert client.returncode == 0, client.stderr
    reply = json.loads(client.stdout)
    assert reply["status"] == GoalStatus.STATUS_SUCCEEDED, reply
    assert (reply["success"], reply["error_code"], reply["planner"]) == (True, 0, "offline")
    assert reply["steps"]
    assert set(reply["steps"]) <= set(reply["announced"])
    assert read_true_scene(node).objects["duck"] == "sink"


def test_each_display_of_the_rviz_layout_has_got_its_messages(node, settings, displayed):
    latest, names = displayed
    assert sorted(latest) == sorted(names)
    assert "Done." in latest["Plan and critique"].text
    assert latest["Feature cloud"].fields[3].name == "rgb"
    assert len(set(np.frombuffer(latest["Feature cloud"].data, "<u4")[3::4])) > 100
    assert np.frombuffer(latest["Policy scores"].data, "<f4")[3::4].max() == 1
    assert len(latest["Planned path"].poses) > 1

    links = {link.get("name") for link in ElementTree.fromstring(latest["Robot"].data).iter("link")}
    frames = {settings.robot.base_frame}
    with subscribed(
        node, TFMessage, "/tf", lambda m: frames.update(t.child_frame_id for t in m.transforms), 100
    ):
        assert wait_until(lambda: links <= frames, PATIENCE), links - frames


def test_ctrl_c_during_a_task_leaves_no_process(node, up, tmp_path):
    command = [*LMM3DP, "task", "Wash the pineapple."]
    with watching_joints(node) as seen, Background(command, tmp_path / "log") as task:
        task.wait_for(lambda: travel(seen) > 0.02)
        assert len(up.children()) >= len(NODE_NAMES)
        up.process.send_signal(signal.SIGINT)
        assert up.process.wait(PATIENCE) == 0
        assert task.process.wait(PATIENCE) == 1
    assert not up.survivors()
    assert "Traceback" not in up.output + task.output
