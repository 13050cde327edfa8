"""Who has the arm, and what happens when they die, on one `up`. The tests run in this order.

Every step waits for a decision, so that a task can be met between two skills.
"""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager
from select import select
from threading import Event

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Path
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from graph_tools import (
    LMM3DP,
    PATIENCE,
    Background,
    assert_comes_to_rest,
    run_to_end,
    running_only,
    travel,
    watching_joints,
)
from lmm3dp.client import Commander
from lmm3dp.ros import read_true_scene
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import (
    call_action,
    call_service,
    connect_action,
    connect_service,
    read_robot_state,
    spinning_node,
    subscribed,
    wait_until,
)
from lmm3dp_core.ros.clients import await_result, send_goal
from lmm3dp_core.ros.messages import LATCHED, from_pose, to_keyframe
from lmm3dp_core.ros.pulse import MOVE_TO_KEYFRAME, RUN_SKILL, RUN_TASK, announce, watch
from lmm3dp_core.ros.threads import on_spin_thread
from lmm3dp_interfaces.action import MoveToKeyframe, RunSkill, RunTask
from lmm3dp_interfaces.srv import ConfirmStep
from lmm3dp_planner.run_record import find_run, load_run

FAUCET = "Turn on the faucet."
HEEDS_HANG_UP = ["env", "--default-signal=HUP"]  # under nohup, a child would be deaf to it
PYTHON_CLIENT = """
import sys
from lmm3dp.client import Commander
with Commander(wait=240) as robot:
    for feedback in getattr(robot, sys.argv[1])(sys.argv[2]).feedback():
        print(getattr(feedback, "phase", ""), flush=True)
"""
# The simulator sends one for each 0.03 s of its own time, which slows on a busy machine.
STATES_IN_HALF_A_SECOND = 16


@pytest.fixture(scope="module", autouse=True)
def up(isolation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    (folder / "scene.yaml").write_text("objects: {duck: counter}")
    command = [*LMM3DP, "up", "seed:=2", "confirm:=true", f"scenario:={folder / 'scene.yaml'}"]
    with Background(command, folder / "log") as up:
        up.wait_for(lambda: "Ready." in up.output)
        yield up
        assert "Traceback" not in up.output


@pytest.fixture(scope="module")
def executor(node, up):
    return connect_action(node, MoveToKeyframe, MOVE_TO_KEYFRAME)


@pytest.fixture
def straight(node, settings):
    """Makes the goal of a straight move from where the hand is, which ends with it open."""

    def goal(*offset):
        hand = RobotModel(settings.robot).tcp_pose(read_robot_state(node, settings.robot).joints)
        keyframe = Keyframe(hand.translated(offset), gripper_open=True, avoid_collisions=False)
        return MoveToKeyframe.Goal(keyframe=to_keyframe(keyframe))

    return goal


def outcome(client, goal):
    result = call_action(client, goal, Event(), PATIENCE).result
    return ErrorCode(result.error_code), result.message


def held_step(task):
    return next(each.step for each in task.feedback(PATIENCE) if each.phase == "confirming")


def find(up, name):
    up.children()
    (process,) = (each for each in up.survivors() if f"/{name} " in " ".join(each.cmdline()))
    return process


def end_of_the_latest_task():
    assert wait_until(lambda: load_run(find_run(None)).first("end"), PATIENCE)
    return load_run(find_run(None)).first("end")


@contextmanager
def bump_on_the_way_home(node, settings):
    """A second voice on the force's topic says 60 N, half way up on the first move home.

    Any sooner, the hand would still be lifting, or the guard take that for the force at rest.
    """
    robot, bump = settings.robot, WrenchStamped()
    homeward, moving, over = Event(), Event(), Event()
    model = RobotModel(robot)
    home, bump.wrench.force.x = model.tcp_pose(np.array(robot.home)), 60.0

    def note_path(path):
        if from_pose(path.poses[-1].pose).distance_to(home) < 0.01:
            homeward.set()

    def note_joints(message):
        joints = dict(zip(message.name, message.position, strict=True))
        hand = model.tcp_pose(np.array([joints[name] for name in robot.joints]))
        if homeward.is_set() and hand.position[2] > 0.23:
            moving.set()

    def note_owner(owner):
        if homeward.is_set() and not owner.data:
            over.set()

    def press():
        if moving.is_set() and not over.is_set():
            bump.header.stamp = node.get_clock().now().to_msg()
            force.publish(bump)

    force = node.create_publisher(WrenchStamped, robot.wrench_topic, qos_profile_sensor_data)
    timer = on_spin_thread(node, lambda: node.create_timer(0.02, press))
    with (
        subscribed(node, Path, "/executor/path", note_path, 10),
        subscribed(node, JointState, "/joint_states", note_joints, qos_profile_sensor_data),
        subscribed(node, String, f"{MOVE_TO_KEYFRAME}/_owner", note_owner, 10),
    ):
        yield
    on_spin_thread(node, lambda: (node.destroy_timer(timer), node.destroy_publisher(force)))


def test_a_task_keeps_hold_through_a_bump_and_through_other_goals(
    node, settings, executor, straight
):
    skills = connect_action(node, RunSkill, RUN_SKILL)
    confirm = connect_service(node, ConfirmStep, "/confirm_step")

    def approve():
        request = ConfirmStep.Request(decision="approve")
        assert call_service(confirm, request, Event(), PATIENCE).success

    with Commander() as robot:
        with bump_on_the_way_home(node, settings):
            task = robot.start_task("Put the duck in the sink.")
            while (step := held_step(task)) == "grasp the duck":
                approve()
        assert step == "place it in the sink"
        for client, goal in (
            (executor, straight(0, 0, 0)),
            (executor, MoveToKeyframe.Goal(follow=True)),
            (skills, RunSkill.Goal(instruction="place it on the counter")),
        ):
            code, message = outcome(client, goal)
            assert (code, RUN_TASK in message) == (ErrorCode.BUSY, True), message
        assert read_true_scene(node).objects["duck"] == "gripper"
        approve()
        for feedback in task.feedback(PATIENCE):
            if feedback.phase == "confirming":
                approve()
        result = task.result()
    assert outcome(executor, straight(0, 0, 0))[0] == ErrorCode.NONE
    assert result.success, result.message
    assert "In 'grasp the duck': The arm met something" in result.message
    assert result.steps.count("grasp the duck") == 1
    assert read_true_scene(node).objects["duck"] == "sink"


def test_a_task_is_refused_while_a_person_has_the_arm(node, executor):
    tasks = connect_action(node, RunTask, RUN_TASK)
    owners = []
    with subscribed(node, String, f"{MOVE_TO_KEYFRAME}/_owner", owners.append, LATCHED):
        following = send_goal(executor, MoveToKeyframe.Goal(follow=True))
        assert wait_until(lambda: owners and owners[-1].data, PATIENCE)
    code, message = outcome(tasks, RunTask.Goal(instruction=FAUCET))
    (now := Event()).set()
    await_result(executor, following, now, 0)
    assert (code, MOVE_TO_KEYFRAME in message) == (ErrorCode.BUSY, True), message


def test_a_client_that_is_no_name_is_refused(node):
    goal = RunTask.Goal(instruction=FAUCET, client="not a name")
    assert outcome(connect_action(node, RunTask, RUN_TASK), goal)[0] == ErrorCode.BAD_CONFIGURATION


def test_a_second_graph_is_refused(up):
    second = run_to_end(*LMM3DP, "up")
    assert second.returncode == 1
    assert second.stderr.startswith("BUSY: A graph is already running on ROS domain")
    # As `ros2 launch` or `ros2 run` would start it.
    with pytest.raises(Lmm3dpError, match="safety failed"), running_only({"safety"}) as died:
        assert died.wait(PATIENCE)
    assert "Starting it again" not in up.output


def test_closing_the_terminal_of_a_task_cancels_it():
    terminal, inside = pty.openpty()
    in_terminal = ["setsid", "--ctty", *HEEDS_HANG_UP]
    command, screen = [*in_terminal, *LMM3DP, "task", FAUCET], b""
    task = subprocess.Popen(command, stdin=inside, stdout=inside, stderr=inside)
    os.close(inside)
    try:
        while b"confirming" not in screen:
            assert select([terminal], [], [], PATIENCE)[0], screen
            screen += os.read(terminal, 1000)
    finally:
        os.close(terminal)
    task.wait(PATIENCE)
    # It asked for the cancel itself, and did not leave that to its pulse.
    end = end_of_the_latest_task()
    assert (end.outcome, "has died" in end.message) == ("cancelled", False)


@pytest.mark.parametrize(
    ("command", "death"),
    [
        ([*LMM3DP, "task"], signal.SIGKILL),
        ([*HEEDS_HANG_UP, sys.executable, "-c", PYTHON_CLIENT, "start_task"], signal.SIGHUP),
    ],
    ids=["command", "python"],
)
def test_a_task_ends_with_its_client(command, death, tmp_path):
    with Background([*command, FAUCET], tmp_path / "log") as client:
        client.wait_for(lambda: "confirming" in client.output)
        client.process.send_signal(death)
        end = end_of_the_latest_task()
    assert (end.outcome, "client that sent this has died" in end.message) == ("cancelled", True)


def test_a_skill_ends_with_its_client(node, tmp_path):
    command = [sys.executable, "-c", PYTHON_CLIENT, "start_skill", "turn on the faucet"]
    owners = []
    with (
        subscribed(node, String, f"{RUN_SKILL}/_owner", owners.append, LATCHED),
        Background(command, tmp_path / "log") as client,
    ):
        client.wait_for(lambda: client.output)
        client.process.kill()
        assert wait_until(lambda: owners and not owners[-1].data, PATIENCE)
    assert_comes_to_rest(node)
    assert read_true_scene(node).fixtures["faucet"] == "off"


def test_nothing_moves_while_another_machine_serves_the_same_action(node, executor, straight):
    pulse, stay = watch(node, MOVE_TO_KEYFRAME), straight(0, 0, 0)
    with spinning_node("far_executor") as far:
        announce(far, MOVE_TO_KEYFRAME, 0.1)
        assert wait_until(lambda: "Two graphs" in outcome(executor, stay)[1], PATIENCE)
    assert wait_until(lambda: pulse.servers == 1, PATIENCE)


def test_the_arm_is_free_once_the_planner_is_killed(node, up, executor, straight):
    with Commander() as robot:
        task = robot.start_task(FAUCET)
        held_step(task)
        assert outcome(executor, straight(0, 0, 0))[0] == ErrorCode.BUSY
        find(up, "planner").kill()
        assert wait_until(lambda: task.done, PATIENCE)
    assert wait_until(lambda: outcome(executor, straight(0, 0, 0))[0] == ErrorCode.NONE, PATIENCE)


def test_the_arm_stands_half_a_second_after_the_executor_is_killed(node, up, executor, straight):
    process = find(up, "executor")
    with watching_joints(node) as seen:
        send_goal(executor, straight(0, 0.3, 0))
        assert wait_until(lambda: travel(seen) > 0.02, PATIENCE)
        process.kill()
        late = len(seen) + STATES_IN_HALF_A_SECOND
        assert wait_until(lambda: len(seen) > late + 30, PATIENCE)
    assert travel(seen[late:]) < 0.002
