"""Each fault and each way to stop, on one `up` that is never restarted. They run in this order."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from graph_tools import (
    LMM3DP,
    PATIENCE,
    Background,
    assert_comes_to_rest,
    run_to_end,
    travel,
    watching_joints,
)
from lmm3dp.ros import read_true_scene
from lmm3dp_core.errors import ErrorCode
from lmm3dp_core.ros import (
    call_action,
    call_service,
    connect_action,
    connect_service,
    read_robot_state,
    subscribed,
    wait_until,
)
from lmm3dp_core.ros.messages import seconds
from lmm3dp_core.ros.services import inject_fault
from lmm3dp_interfaces.action import RunTask

DUCK = "Put the duck in the sink."
HALTING_TIME, AT_REST, JOINT_STATE_PERIOD = 0.5, 0.002, 0.03


@pytest.fixture(scope="module", autouse=True)
def up(isolation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "scene.yaml").write_text("objects: {duck: gripper, pineapple: counter}")
    command = [*LMM3DP, "up", "seed:=2", f"scenario:={folder / 'scene.yaml'}"]
    with Background(command, folder / "log") as up:
        up.wait_for(lambda: "Ready." in up.output)
        yield up
        assert "Traceback" not in up.output


@pytest.fixture(scope="module")
def run_task(node, up):
    client = connect_action(node, RunTask, "/run_task")

    def run(text, cancel=None):
        return call_action(client, RunTask.Goal(instruction=text), cancel or Event(), PATIENCE)

    return run


@pytest.fixture(autouse=True)
def mended(node):
    yield
    inject_fault(node, "none")


@pytest.fixture
def under_way(node, run_task):
    """Starts a task, and gives its future once the arm moves."""
    with ThreadPoolExecutor() as pool:

        def start(text, cancel=None):
            with watching_joints(node) as seen:
                task = pool.submit(run_task, text, cancel)
                wait_until(lambda: travel(seen) > 0.02 or task.done(), PATIENCE)
            assert not task.done(), task.result().result.message
            return task

        yield start


@pytest.fixture
def faucet(node):
    """A short task that is not done yet, and the state that it leaves."""
    wanted = "off" if read_true_scene(node).fixtures["faucet"] == "on" else "on"
    return f"Turn {wanted} the faucet.", wanted


@contextmanager
def halting(node, settings):
    """From the start of the block, the arm has half a second to stand still, and must keep hold.

    That is simulated time, told by the count of joint states.
    """
    states = []

    def since(moment):
        return [state.position[:7] for state in states if seconds(state.header.stamp) > moment]

    with subscribed(node, JointState, "/joint_states", states.append, 100):
        assert wait_until(lambda: states, PATIENCE)
        asked = time.time()
        yield
        assert wait_until(lambda: len(since(asked)) > 3 / JOINT_STATE_PERIOD, PATIENCE)
    late = since(asked)[round(HALTING_TIME / JOINT_STATE_PERIOD) :]
    assert travel(late) < AT_REST
    assert np.abs(states[0].velocity).max() > 0.01, "the arm was not moving"
    assert read_robot_state(node, settings.robot).holding


def assert_ended(response, code, status=GoalStatus.STATUS_ABORTED):
    ended = (response.status, ErrorCode(response.result.error_code))
    assert ended == (status, code), response.result.message


def assert_works(node, run_task, faucet):
    instruction, wanted = faucet
    result = run_task(instruction).result
    assert result.success, result.message
    assert read_true_scene(node).fixtures["faucet"] == wanted


def test_a_cancel_halts_the_arm(node, settings, under_way):
    cancel = Event()
    task = under_way(DUCK, cancel)
    with halting(node, settings):
        cancel.set()
    assert_ended(task.result(), ErrorCode.CANCELLED, GoalStatus.STATUS_CANCELED)


def test_the_stop_service_halts_the_arm(node, settings, under_way):
    stop = connect_service(node, Trigger, "/stop")
    task = under_way(DUCK)
    with halting(node, settings):
        assert call_service(stop, Trigger.Request(), Event(), PATIENCE).success
    assert_ended(task.result(), ErrorCode.CANCELLED, GoalStatus.STATUS_CANCELED)


def test_ctrl_c_on_the_client_halts_the_arm(node, settings, tmp_path):
    with (
        watching_joints(node) as seen,
        Background([*LMM3DP, "task", DUCK], tmp_path / "log") as task,
    ):
        task.wait_for(lambda: travel(seen) > 0.02)
        with halting(node, settings):
            task.process.send_signal(signal.SIGINT)
        assert task.process.wait(PATIENCE) == 130


def test_ctrl_c_on_the_executor_halts_the_arm(node, settings, up, under_way):
    """As when the graph is interrupted, while a real arm's controller would go on."""
    (executor,) = (each for each in up.children() if "/executor " in " ".join(each.cmdline()))
    task = under_way(DUCK)
    with halting(node, settings):
        executor.send_signal(signal.SIGINT)
    assert not task.result().result.success


def test_the_halted_task_then_succeeds(node, run_task):
    result = run_task(DUCK).result
    assert result.success, result.message
    assert read_true_scene(node).objects["duck"] == "sink"


@pytest.mark.parametrize(
    ("fault", "target", "code"),
    [
        ("dead_camera", "front", ErrorCode.CAMERA_UNAVAILABLE),
        ("frozen_camera", "wrist", ErrorCode.CAMERA_FROZEN),
        ("frozen_image", "front", ErrorCode.CAMERA_FROZEN),
        ("stale_joint_states", "", ErrorCode.ROBOT_STATE_STALE),
        ("controller_abort", "", ErrorCode.CONTROLLER_FAILED),
    ],
)
def test_a_lasting_fault(node, run_task, under_way, faucet, fault, target, code):
    task = under_way(faucet[0])
    inject_fault(node, fault, target)
    assert_ended(task.result(), code)
    inject_fault(node, "none")
    assert_comes_to_rest(node)
    assert_works(node, run_task, faucet)


@pytest.mark.parametrize("name", ["executor", "policy", "features"])
def test_a_killed_node(node, run_task, under_way, faucet, name):
    task = under_way(faucet[0])
    inject_fault(node, "killed_node", name)
    assert_ended(task.result(), ErrorCode.NODE_UNAVAILABLE)
    assert_comes_to_rest(node)
    assert_works(node, run_task, faucet)


def test_a_reflex_holds_until_it_is_recovered_from(node, run_task, under_way, faucet):
    task = under_way(faucet[0])
    inject_fault(node, "reflex")
    assert_ended(task.result(), ErrorCode.REFLEX)
    assert "recover" in task.result().result.message
    assert_comes_to_rest(node)
    assert_ended(run_task(faucet[0]), ErrorCode.REFLEX)
    recovered = run_to_end(*LMM3DP, "recover")
    assert recovered.returncode == 0, recovered.stderr
    assert_works(node, run_task, faucet)


def test_an_unreachable_keyframe(node, run_task):
    inject_fault(node, "unreachable", "pineapple")
    assert_ended(run_task("Pick up the pineapple."), ErrorCode.UNREACHABLE)
    assert_comes_to_rest(node)
    inject_fault(node, "none")
    result = run_task("Pick up the pineapple.").result
    assert result.success, result.message
    assert read_true_scene(node).objects["pineapple"] == "gripper"


def test_an_unknown_fault_is_named():
    ended = run_to_end(*LMM3DP, "inject", "gremlins")
    assert ended.returncode == 1
    assert "unknown fault 'gremlins'; choose from: controller_abort" in ended.stderr
