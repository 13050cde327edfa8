"""Unlocks a Franka after a reflex, by the three steps that franka_ros2 prescribes."""

from threading import Event

from action_msgs.msg import GoalStatus
from lifecycle_msgs.msg import State
from rclpy.node import Node

from controller_manager_msgs.srv import SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import ActionLink, ServiceLink, call_action, call_service, wait_until
from lmm3dp_core.settings import RobotProfile

HARDWARE = "FrankaHardwareInterface"
BROADCASTERS = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
DISCOVERY_TIME, STEP_TIMEOUT = 3.0, 15.0


class Recovery:
    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self._clear = ActionLink(node, ErrorRecovery, "/action_server/error_recovery")
        self._hardware = ServiceLink(
            node, SetHardwareComponentState, "/controller_manager/set_hardware_component_state"
        )
        self._switch = ServiceLink(node, SwitchController, "/controller_manager/switch_controller")
        self._controllers = [*BROADCASTERS, robot.controller]

    def run(self) -> None:
        for link in (self._clear, self._hardware, self._switch):
            if not wait_until(link.server_is_ready, DISCOVERY_TIME):
                raise Lmm3dpError(
                    ErrorCode.NODE_UNAVAILABLE,
                    f"{link.name} does not answer. Only franka_ros2 and the simulator offer it; "
                    "with another driver, use its own recovery.",
                )
        cleared = call_action(self._clear, ErrorRecovery.Goal(), Event(), STEP_TIMEOUT)
        if cleared.status != GoalStatus.STATUS_SUCCEEDED:
            raise _failed("The robot did not clear its error")

        active = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        request = SetHardwareComponentState.Request(name=HARDWARE, target_state=active)
        if not call_service(self._hardware, request, Event(), STEP_TIMEOUT).ok:
            raise _failed(f"{HARDWARE} did not become active")

        # Best effort, as a strict switch fails on a controller that is still active.
        request = SwitchController.Request(
            activate_controllers=self._controllers, strictness=SwitchController.Request.BEST_EFFORT
        )
        if not call_service(self._switch, request, Event(), STEP_TIMEOUT).ok:
            raise _failed("The controllers did not start")


def _failed(step: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.REFLEX, f"{step}. Release the stop button, look at Desk, and try again."
    )
