"""The reflex's thresholds, recovery and hand guiding, on the simulator's controller manager."""

from pathlib import Path
from threading import Event

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from ament_index_python import get_package_prefix
from builtin_interfaces.msg import Duration
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from control_msgs.action import FollowJointTrajectory
from franka_msgs.srv import SetFullCollisionBehavior
from graph_tools import PATIENCE, assert_comes_to_rest, run_to_end, running_only
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.ros import (
    call_action,
    call_service,
    connect_action,
    connect_service,
    read_robot_state,
    wait_until,
)
from lmm3dp_core.ros.clients import GoalRejected
from lmm3dp_core.settings import Reflex
from lmm3dp_executor.ros.controllers import GRAVITY_COMPENSATION, Controllers
from lmm3dp_executor.ros.recovery import Recovery
from lmm3dp_executor.ros.start_arm import THRESHOLDS, start_arm, to_request

LIGHTER_THAN_THE_DUCK = Reflex(force=0.01)


@pytest.fixture(scope="module")
def ask(node, tmp_path_factory):
    """Starts the graph, and calls the safety node's services."""
    scenario = tmp_path_factory.mktemp("scenario") / "duck.yaml"
    scenario.write_text("objects: {duck: gripper}")
    with running_only({"simulator", "safety"}, seed="5", scenario=str(scenario)):
        links = {name: connect_service(node, Trigger, name) for name in ("/stop", "/recover")}
        yield lambda name: call_service(links[name], Trigger.Request(), Event(), PATIENCE)


@pytest.fixture
def controllers(node, settings, ask):
    assert ask("/recover").success
    return Controllers(node, settings.robot.controller)


@pytest.fixture(scope="module")
def stand_still(node, settings, ask):
    """Sends the trajectory controller a goal."""
    robot = settings.robot
    client = connect_action(node, FollowJointTrajectory, robot.arm_action)

    def send():
        path = JointTrajectory(
            joint_names=robot.joints, points=[point(read_robot_state(node, robot).joints)]
        )
        goal = FollowJointTrajectory.Goal(trajectory=path)
        return call_action(client, goal, Event(), PATIENCE).status

    return send


def point(joints):
    return JointTrajectoryPoint(
        positions=joints.tolist(), time_from_start=Duration(nanosec=400_000_000)
    )


def test_thresholds_are_refused_once_the_controller_is_active(node, controllers):
    with pytest.raises(Lmm3dpError, match=r"refused the reflex's thresholds.*Move"):
        start_arm(node, controllers, Reflex())


def test_the_bring_up_sets_the_thresholds_and_then_starts_the_controller(controllers, stand_still):
    controllers.hand_to(None)  # as the launch file's spawner leaves it
    program = Path(get_package_prefix("lmm3dp_executor"), "lib/lmm3dp_executor/start_arm")
    parameters = (f"controller:={controllers.holding}", f"reflex:='{Reflex().model_dump_json()}'")
    ended = run_to_end(program, "--ros-args", "-p", parameters[0], "-p", parameters[1])
    assert ended.returncode == 0, ended.stderr
    assert stand_still() == GoalStatus.STATUS_SUCCEEDED


def test_recover_tells_of_an_arm_that_locks_again(node, controllers, ask):
    thresholds = connect_service(node, SetFullCollisionBehavior, THRESHOLDS)
    controllers.hand_to(None)
    assert call_service(thresholds, to_request(LIGHTER_THAN_THE_DUCK), Event(), PATIENCE).success
    try:
        refused = ask("/recover")
    finally:
        controllers.hand_to(None)
        assert call_service(thresholds, to_request(Reflex()), Event(), PATIENCE).success
    assert not refused.success
    assert "Clear what" in refused.message
    assert ask("/recover").success
    assert controllers.in_command() == controllers.holding


def test_recover_tells_of_a_controller_that_is_not_loaded(node, settings, controllers):
    other = settings.robot.model_copy(update={"arm_action": "/absent/follow_joint_trajectory"})
    with pytest.raises(Lmm3dpError, match="absent is not loaded"):
        Recovery(node, other).run()


def test_a_yielding_arm_follows_a_hand_and_is_then_held_there(
    node, settings, controllers, stand_still
):
    def joints():
        return read_robot_state(node, settings.robot).joints

    hand = node.create_publisher(JointTrajectoryPoint, "/simulator/guiding_hand", 10)
    assert wait_until(hand.get_subscription_count, PATIENCE)
    there, at_let_go = joints() + np.eye(7)[0] * 0.1, []
    with controllers.yielding(lambda: at_let_go.append(controllers.in_command())):
        with pytest.raises(GoalRejected):
            stand_still()
        hand.publish(point(there))
        assert wait_until(lambda: np.allclose(joints(), there, atol=0.005), PATIENCE)
    assert at_let_go == [GRAVITY_COMPENSATION]
    hand.publish(point(there + 0.1))
    assert_comes_to_rest(node)
    assert joints() == pytest.approx(there, abs=0.01)
    assert stand_still() == GoalStatus.STATUS_SUCCEEDED


def test_an_interrupt_leaves_no_arm_yielding(controllers):
    with pytest.raises(KeyboardInterrupt), controllers.yielding(lambda: pytest.fail("it waited")):
        raise KeyboardInterrupt
    assert controllers.in_command() == controllers.holding


@pytest.mark.parametrize("service", ["/stop", "/recover"])
def test_an_arm_left_yielding_can_be_made_to_hold(controllers, ask, service):
    controllers.hand_to(GRAVITY_COMPENSATION)
    assert ask(service).success
    assert controllers.in_command() == controllers.holding
