"""What franka_ros2 and its controller manager serve to end a reflex. The order matters."""

from lifecycle_msgs.msg import State
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from controller_manager_msgs.srv import SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery
from lmm3dp_core.settings import RobotProfile
from lmm3dp_sim.franka import MockArm


class RecoveryServers:
    def __init__(self, node: Node, arm: MockArm, robot: RobotProfile) -> None:
        self._arm, self._controller = arm, robot.controller
        self._cleared = self._active = False
        ActionServer(node, ErrorRecovery, "/action_server/error_recovery", self._clear)
        manager = "/controller_manager"
        node.create_service(
            SetHardwareComponentState, f"{manager}/set_hardware_component_state", self._activate
        )
        node.create_service(SwitchController, f"{manager}/switch_controller", self._switch)

    def _clear(self, handle: ServerGoalHandle) -> ErrorRecovery.Result:
        self._cleared = self._arm.reflex
        handle.succeed()
        return ErrorRecovery.Result()

    def _activate(
        self, request: SetHardwareComponentState.Request, reply: SetHardwareComponentState.Response
    ) -> SetHardwareComponentState.Response:
        asked = (request.name, request.target_state.id)
        right = asked == ("FrankaHardwareInterface", State.PRIMARY_STATE_ACTIVE)
        self._active = right and self._cleared
        reply.ok = right and (self._cleared or not self._arm.reflex)
        return reply

    def _switch(
        self, request: SwitchController.Request, reply: SwitchController.Response
    ) -> SwitchController.Response:
        if self._active and self._controller in request.activate_controllers:
            self._arm.reflex = self._cleared = self._active = False
        reply.ok = not self._arm.reflex
        return reply
