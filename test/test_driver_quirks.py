"""The executor against a stalling machine, and against what the real driver does unasked."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import numpy as np
import psutil
import pytest

from graph_tools import PATIENCE, running_only, travel, watching_joints
from lmm3dp_cameras.ros import RosSensors
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.motion import Keyframe, Trajectory
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import call_action, connect_action, read_robot_state, wait_until
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.ros.messages import to_cloud, to_keyframe
from lmm3dp_core.ros.pulse import MOVE_TO_KEYFRAME, RECOVER, TARGET
from lmm3dp_core.ros.services import inject_fault, trigger
from lmm3dp_executor.ros.arm import RosArm
from lmm3dp_interfaces.action import MoveToKeyframe
from lmm3dp_interfaces.msg import Keyframe as KeyframeMessage
from lmm3dp_sim.demonstrator import demonstrate
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

SEED = 0
FAR_AWAY = np.array([[3.0, 0, 0]])


@pytest.fixture(scope="module")
def processes(isolation, tmp_path_factory):
    scene = tmp_path_factory.mktemp("scenario") / "bare.yaml"
    scene.write_text("objects: {}")
    names = {"simulator", "executor", "safety"}
    with running_only(names, seed=str(SEED), scenario=str(scene)) as processes:
        yield {name: psutil.Process(pid) for name, pid in processes.pids().items()}


class Robot:
    def __init__(self, node, settings):
        self._node, self._robot = node, settings.robot
        self._executor = connect_action(node, MoveToKeyframe, MOVE_TO_KEYFRAME)

    def state(self):
        return read_robot_state(self._node, self._robot)

    def hand(self):
        return RobotModel(self._robot).tcp_pose(self.state().joints)

    def send(self, cancel=None, **fields):
        goal = MoveToKeyframe.Goal(obstacles=to_cloud(FAR_AWAY, self._robot.base_frame), **fields)
        return call_action(self._executor, goal, cancel or Event(), PATIENCE).result

    def move(self, pose, cancel=None, gripper_open=True, planned=False):
        return self.send(cancel, keyframe=to_keyframe(Keyframe(pose, gripper_open, planned)))


@pytest.fixture(scope="module")
def robot(node, settings, processes):
    return Robot(node, settings)


@pytest.fixture(autouse=True)
def from_home(robot):
    result = robot.send(go_home=True)
    assert result.success, result.message


@contextmanager
def stalled(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def under_way(node, move, *arguments):
    with ThreadPoolExecutor() as pool:
        with watching_joints(node) as seen:
            moving = pool.submit(move, *arguments)
            assert wait_until(lambda: travel(seen) > 0.005 or moving.done(), PATIENCE)
        yield moving


def test_a_stalling_machine_only_slows_a_move_and_a_look(node, settings, processes, robot):
    target, sensors = robot.hand().translated([0, 0.25, 0]), RosSensors(node, settings)
    with under_way(node, robot.move, target) as moving, ThreadPoolExecutor() as pool:
        with stalled(processes["simulator"]):
            looking = pool.submit(sensors.observe)
            time.sleep(5.5)  # longer than a look may take
        robot_clock(node).sleep(0.3)
        with stalled(processes["simulator"]):
            time.sleep(1.3)  # longer than a reading stays fresh
    assert looking.result().frames.keys() == settings.cameras.keys()
    assert moving.result().success, moving.result().message
    assert robot.hand().distance_to(target) < 0.003


def test_a_starved_executor_still_stops_at_the_counter(node, processes, robot):
    start = robot.hand()
    above = start.translated([0, 0, 0.04 - start.position[2]])
    assert robot.move(above, gripper_open=False, planned=True).success
    below = above.translated([0, 0, -0.09])
    with under_way(node, lambda: robot.move(below, gripper_open=False)) as pressing:
        while not pressing.done():
            with stalled(processes["executor"]):
                time.sleep(0.4)  # at full pace, a reflex takes 0.15 s
            time.sleep(0.1)
    assert pressing.result().success, pressing.result().message
    assert robot.move(above).success


def test_a_frozen_simulator_is_named(processes, robot, monkeypatch):
    monkeypatch.setattr("lmm3dp_core.robot_clock.FROZEN", 1.0)
    monkeypatch.setattr("lmm3dp_core.ros.robot_state.TIMEOUT", 0.5)
    with (
        stalled(processes["simulator"]),
        pytest.raises(Lmm3dpError, match=r"ROBOT_STATE_STALE.*simulator has stood still") as raised,
    ):
        robot.state()
    assert "driver" not in raised.value.message


def test_a_reflex_whose_result_a_cancel_has_lost_is_still_a_reflex(node, robot):
    cancel = Event()
    inject_fault(node, "reflex_at_cancel")
    with under_way(node, robot.move, robot.hand().translated([0, 0.4, 0]), cancel) as moving:
        cancel.set()
    inject_fault(node, "none")
    trigger(node, RECOVER)
    assert moving.result().error_code == ErrorCode.REFLEX, moving.result().message
    assert "recover" in moving.result().message


def test_teleoperation_arrives_through_a_stall(node, processes, robot):
    target, cancel = robot.hand().translated([0, 0.1, 0.02]), Event()
    publisher = node.create_publisher(KeyframeMessage, TARGET, 1)
    timer = node.create_timer(
        0.05, lambda: publisher.publish(to_keyframe(Keyframe(target, True, False)))
    )
    with under_way(node, lambda: robot.send(cancel, follow=True)) as following:
        try:
            with stalled(processes["simulator"]):
                time.sleep(1.3)
            wait_until(
                lambda: following.done() or robot.hand().distance_to(target) < 0.002, PATIENCE
            )
        finally:
            cancel.set()
            timer.cancel()
    assert following.result().error_code == ErrorCode.CANCELLED, following.result().message
    assert robot.hand().distance_to(target) < 0.003


def test_where_the_arm_feels_no_force_only_a_planned_move_leads_out(node, settings, robot):
    stretched = np.array([[0, 0.5, 0, -0.5, 0, 2.2, -0.8]])
    arm = RosArm(node, settings.robot)
    arm.follow(Trajectory(np.array([2.5]), stretched, np.zeros((1, 7))), Event(), None)
    fold = Trajectory(np.array([2.5]), np.array([settings.robot.home]), np.zeros((1, 7)))
    with pytest.raises(Lmm3dpError, match=r"UNREACHABLE.*singularity"):
        arm.follow(fold, Event(), 20)
    assert robot.state().joints == pytest.approx(stretched[0], abs=0.01)
    result = robot.send(go_home=True)
    assert result.success, result.message


def test_fingers_that_push_the_arm_open_again(node, settings, robot):
    twin = World(settings, Scenario(), SEED)
    approach, grip, *_ = demonstrate(twin.true_state, "open", "right_drawer")
    aside = 0.028 * grip.pose.rotation.apply([0, 1, 0])
    assert robot.move(approach.pose.translated(aside), planned=True).success
    result = robot.move(grip.pose.translated(aside), gripper_open=False)
    assert result.error_code == ErrorCode.GRASP_MISSED, result.message
    assert robot.state().gripper_open
