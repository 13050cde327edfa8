"""One `up`, used from outside. The tests share it, and run in this order."""

import json
import signal
import sys
from pathlib import Path
from threading import Event

import pytest
from action_msgs.msg import GoalStatus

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
from lmm3dp.ros import read_true_scene
from lmm3dp_core.errors import ErrorCode
from lmm3dp_core.ros import call_action, connect_action
from lmm3dp_interfaces.action import RunTask

DUCK = "Put the duck in the sink."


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


def test_a_plain_rclpy_client_gets_the_duck_into_the_sink(node):
    client = run_to_end(sys.executable, str(Path(__file__).with_name("plain_client.py")), DUCK)
    assert client.returncode == 0, client.stderr
    reply = json.loads(client.stdout)
    assert reply["status"] == GoalStatus.STATUS_SUCCEEDED, reply
    assert (reply["success"], reply["error_code"], reply["planner"]) == (True, 0, "offline")
    assert reply["steps"]
    assert set(reply["steps"]) <= set(reply["announced"])
    assert read_true_scene(node).objects["duck"] == "sink"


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
