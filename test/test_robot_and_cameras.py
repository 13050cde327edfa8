"""The simulator's drivers and the executor, over DDS, with no policy."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from control_msgs.action import FollowJointTrajectory, GripperCommand
from franka_msgs.action import Grasp, Homing, Move
from graph_tools import PATIENCE, assert_comes_to_rest, running_only, travel, watching_joints
from lmm3dp.ros import read_true_scene
from lmm3dp_cameras.ros import RosSensors
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import (
    call_action,
    call_service,
    connect_action,
    connect_service,
    read_robot_state,
    wait_until,
)
from lmm3dp_core.ros.messages import to_keyframe
from lmm3dp_interfaces.action import MoveToKeyframe
from lmm3dp_sim.scenario import load_scenarios
from lmm3dp_sim.world import World

SEED = 5
SUCCEEDED, ABORTED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED


@pytest.fixture(scope="module")
def scenario_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenario") / "duck.yaml"
    path.write_text("objects: {duck: gripper}")
    return path


@pytest.fixture(scope="module", autouse=True)
def executor(node, scenario_file):
    with running_only({"simulator", "executor"}, seed=str(SEED), scenario=str(scenario_file)):
        yield connect_action(node, MoveToKeyframe, "/move_to_keyframe")


@pytest.fixture(scope="module")
def gripper(node):
    def send(name, action_type, goal):
        client = connect_action(node, action_type, f"/franka_gripper/{name}")
        return call_action(client, goal, Event(), PATIENCE)

    return send


@pytest.fixture
def hand(node, settings):
    return lambda: RobotModel(settings.robot).tcp_pose(
        read_robot_state(node, settings.robot).joints
    )


def move_straight(executor, pose, cancel=None, gripper_open=False):
    keyframe = to_keyframe(Keyframe(pose, gripper_open, avoid_collisions=False))
    goal = MoveToKeyframe.Goal(keyframe=keyframe)
    return call_action(executor, goal, cancel or Event(), PATIENCE)


def command(half_gap):
    goal = GripperCommand.Goal()
    goal.command.position, goal.command.max_effort = half_gap, 40.0
    return goal


# The tests share one world, and run in this order: the duck is held until the gripper opens.


def test_the_topics_show_what_a_direct_call_sees(node, settings, scenario_file):
    observed = RosSensors(node, settings).observe()
    world = World(settings, load_scenarios(scenario_file)[0], SEED)
    direct = world.observe()
    world.close()
    assert observed.robot.joints == pytest.approx(direct.robot.joints, abs=1e-3)
    assert observed.robot.holding
    for name, expected in direct.frames.items():
        frame = observed.frames[name]
        assert frame.pose.distance_to(expected.pose) + frame.pose.angle_to(expected.pose) < 2e-3
        assert frame.intrinsics == pytest.approx(expected.intrinsics)
        assert np.median(np.abs(frame.color.astype(int) - expected.color)) <= 1
        assert np.median(np.abs(frame.depth - expected.depth)) < 0.01


def test_a_silent_camera_is_named(node, settings):
    camera = settings.cameras["front"].model_copy(update={"namespace": "/unplugged", "rate": 30})
    sensors = RosSensors(node, settings.model_copy(update={"cameras": {"front": camera}}))
    with pytest.raises(Lmm3dpError, match="CAMERA_UNAVAILABLE: /unplugged: nothing new"):
        sensors.observe()


def test_commanding_zero_on_an_object_aborts_and_reports_the_full_gap(node, settings, gripper):
    response = gripper("gripper_action", GripperCommand, command(0.0))
    assert response.status == ABORTED
    assert not response.result.reached_goal
    assert not response.result.stalled
    state = read_robot_state(node, settings.robot)
    assert state.holding
    assert response.result.position == pytest.approx(state.gripper_width, abs=1e-3)


def test_a_grasp_succeeds_only_within_its_epsilons(gripper):
    goal = Grasp.Goal(width=0.0, speed=0.1, force=40.0)
    narrow = gripper("grasp", Grasp, goal)
    assert (narrow.status, narrow.result.success, narrow.result.error) == (ABORTED, False, "")
    goal.epsilon.outer = 0.08
    assert gripper("grasp", Grasp, goal).status == SUCCEEDED


def test_a_cancel_stops_the_arm_and_a_second_goal_is_busy(node, settings, executor, hand):
    start, cancel = hand(), Event()
    target = start.translated([0, 0.25, 0])
    with ThreadPoolExecutor() as pool, watching_joints(node) as seen:
        moving = pool.submit(move_straight, executor, target, cancel)
        assert wait_until(lambda: travel(seen) > 0.01, PATIENCE)
        second = move_straight(executor, start)
        cancel.set()
    assert (second.status, second.result.error_code) == (ABORTED, ErrorCode.BUSY)
    assert moving.result().status == GoalStatus.STATUS_CANCELED
    assert moving.result().result.error_code == ErrorCode.CANCELLED
    assert_comes_to_rest(node)
    assert hand().distance_to(target) > 0.02
    assert read_robot_state(node, settings.robot).holding
    assert move_straight(executor, start).result.success
    assert hand().distance_to(start) < 0.003


def test_a_keyframe_outside_the_workspace_moves_nothing(node, executor, hand):
    with watching_joints(node) as seen:
        response = move_straight(executor, hand().translated([0, 0, -2]))
    assert response.result.error_code == ErrorCode.OUTSIDE_WORKSPACE
    assert travel(seen) < 0.002


def test_the_controller_rejects_unknown_joints(node, settings):
    point = JointTrajectoryPoint(positions=[0.0], time_from_start=Duration(sec=1))
    trajectory = JointTrajectory(joint_names=["elbow"], points=[point])
    client = connect_action(node, FollowJointTrajectory, settings.robot.arm_action)
    with pytest.raises(Lmm3dpError, match="rejected"):
        call_action(client, FollowJointTrajectory.Goal(trajectory=trajectory), Event(), PATIENCE)


def test_a_straight_move_stops_at_the_counter_without_a_reflex(node, executor, hand):
    start = hand()
    aside = Pose(np.array([*start.position[:2] + [0, 0.15], 0.1]), start.rotation)
    assert move_straight(executor, aside, gripper_open=True).result.success
    above = aside.translated([0, -0.2, 0.05])
    for pose in (aside.translated([0, 0, 0.05]), above, above.translated([0, 0, -0.2])):
        result = move_straight(executor, pose, gripper_open=True).result
        assert result.success, result.message
    assert -0.01 < hand().position[2] < 0.03
    assert read_true_scene(node).objects["duck"] != "gripper"
    assert move_straight(executor, above, gripper_open=True).result.success


def test_a_cancel_does_not_leave_the_fingers_halfway(node, settings, executor, hand):
    def state():
        return read_robot_state(node, settings.robot)

    cancel = Event()
    with ThreadPoolExecutor() as pool:
        pool.submit(move_straight, executor, hand(), cancel)
        assert wait_until(lambda: not state().gripper_open, PATIENCE)
        cancel.set()
    assert not state().holding


def test_move_homing_and_stop(node, settings, gripper):
    def width():
        return read_robot_state(node, settings.robot).gripper_width

    assert gripper("move", Move, Move.Goal(width=0.03, speed=0.1)).result.success
    assert width() == pytest.approx(0.03, abs=0.002)
    opened = gripper("gripper_action", GripperCommand, command(0.03))
    assert opened.result.position == pytest.approx(0.06, abs=0.002)
    assert gripper("gripper_action", GripperCommand, command(0.06)).status == ABORTED
    assert gripper("homing", Homing, Homing.Goal()).result.success

    stop = connect_service(node, Trigger, "/franka_gripper/stop")
    with ThreadPoolExecutor() as pool:
        closing = pool.submit(gripper, "move", Move, Move.Goal(width=0.0, speed=0.01))
        assert wait_until(lambda: width() < 0.075, PATIENCE)
        assert call_service(stop, Trigger.Request(), Event(), PATIENCE).success
    assert closing.result().status == ABORTED
    assert width() > 0.01
