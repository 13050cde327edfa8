"""Unlocks a Franka after a reflex, by the three steps that franka_ros2 prescribes."""

import time
from threading import Event

from action_msgs.msg import GoalStatus
from lifecycle_msgs.msg import State
from rclpy.node import Node

from controller_manager_msgs.srv import SetHardwareComponentState
from franka_msgs.action import ErrorRecovery
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import ActionLink, ServiceLink, call_action, call_service
from lmm3dp_core.settings import RobotProfile
from lmm3dp_executor.ros.controllers import STEP_TIMEOUT, Controllers, await_servers

HARDWARE = "FrankaHardwareInterface"
BROADCASTERS = ("joint_state_broadcaster", "franka_robot_state_broadcaster")
PROBATION = 0.5  # seconds in which an arm that still presses on something locks again


class Recovery:
    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self._clear = ActionLink(node, ErrorRecovery, "/action_server/error_recovery")
        self._hardware = ServiceLink(
            node, SetHardwareComponentState, "/controller_manager/set_hardware_component_state"
        )
        self.controllers = Controllers(node, robot.controller)

    def run(self) -> None:
        """Returns once the trajectory controller is seen to have the arm."""
        controllers = self.controllers
        if not controllers.in_command():
            self._unlock()
        controllers.hand_to(controllers.holding, along_with=BROADCASTERS)
        time.sleep(PROBATION)
        if controllers.in_command() != controllers.holding:
            raise Lmm3dpError(
                ErrorCode.REFLEX, "The arm has locked again. Clear what it has met, and try again."
            )

    def _unlock(self) -> None:
        await_servers(self._clear, self._hardware)
        cleared = call_action(self._clear, ErrorRecovery.Goal(), Event(), STEP_TIMEOUT)
        if cleared.status != GoalStatus.STATUS_SUCCEEDED:
            raise _failed("The robot did not clear its error")

        active = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        request = SetHardwareComponentState.Request(name=HARDWARE, target_state=active)
        if not call_service(self._hardware, request, Event(), STEP_TIMEOUT).ok:
            raise _failed(f"{HARDWARE} did not become active")


def _failed(step: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.REFLEX, f"{step}. Release the stop button, look at Desk, and try again."
    )
