"""What franka_ros2 and its controller manager serve: controllers, thresholds and recovery."""

from threading import Lock

import numpy as np
from lifecycle_msgs.msg import State
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectoryPoint

from controller_manager_msgs.msg import ControllerState
from controller_manager_msgs.srv import ListControllers, SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery
from franka_msgs.srv import SetFullCollisionBehavior
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.ros.messages import seconds
from lmm3dp_core.settings import RobotProfile
from lmm3dp_sim.franka import MockArm
from lmm3dp_sim.ros.arm import MAX_DURATION, ArmController

HARDWARE = "FrankaHardwareInterface"
GRAVITY_COMPENSATION = "gravity_compensation_example_controller"
BROADCASTERS = {"joint_state_broadcaster", "franka_robot_state_broadcaster"}
WHILE_MOVING = (
    "libfranka: Set Collision Behavior command rejected: "
    'command not possible in the current mode ("Move")!'
)


class ControllerManager:
    """A reflex stops the hardware and its controllers. They come back in that order only."""

    def __init__(
        self, node: Node, arm: MockArm, lock: Lock, controller: ArmController, robot: RobotProfile
    ) -> None:
        self._arm, self._lock, self._controller = arm, lock, controller
        self._holding, self._commanding = robot.controller, {robot.controller, GRAVITY_COMPENSATION}
        self._loaded = self._commanding | BROADCASTERS
        self._active = {self._holding} | BROADCASTERS
        self._locked, self._in_error, self._hardware_active = False, False, True
        ActionServer(node, ErrorRecovery, "/action_server/error_recovery", self._clear)
        for kind, name, answer in (
            (ListControllers, "/controller_manager/list_controllers", self._list),
            (SwitchController, "/controller_manager/switch_controller", self._switch),
            (
                SetHardwareComponentState,
                "/controller_manager/set_hardware_component_state",
                self._start,
            ),
            (SetFullCollisionBehavior, "/service_server/set_full_collision_behavior", self._limit),
        ):
            node.create_service(kind, name, answer)
        node.create_subscription(JointTrajectoryPoint, "~/guiding_hand", self._lead, 10)

    def _notice_reflex(self) -> None:
        if self._arm.reflex and not self._locked:
            self._locked, self._in_error, self._hardware_active = True, True, False
            self._active = set()

    def _clear(self, handle: ServerGoalHandle) -> ErrorRecovery.Result:
        self._notice_reflex()
        self._in_error = False
        handle.succeed()
        return ErrorRecovery.Result()

    def _start(
        self, request: SetHardwareComponentState.Request, reply: SetHardwareComponentState.Response
    ) -> SetHardwareComponentState.Response:
        self._notice_reflex()
        asked = (request.name, request.target_state.id)
        reply.ok = asked == (HARDWARE, State.PRIMARY_STATE_ACTIVE) and not self._in_error
        self._hardware_active |= reply.ok
        return reply

    def _list(
        self, _request: ListControllers.Request, reply: ListControllers.Response
    ) -> ListControllers.Response:
        self._notice_reflex()
        reply.controller = [
            ControllerState(name=name, state="active" if name in self._active else "inactive")
            for name in sorted(self._loaded)
        ]
        return reply

    def _switch(
        self, request: SwitchController.Request, reply: SwitchController.Response
    ) -> SwitchController.Response:
        """Unless it is strict, it passes over what it cannot switch, and still says `ok`."""
        self._notice_reflex()
        stopping = set(request.deactivate_controllers) & self._active
        starting = set(request.activate_controllers) & self._loaded - (self._active - stopping)
        active = self._active - stopping | starting
        passed_over = {*request.activate_controllers} - starting
        passed_over |= {*request.deactivate_controllers} - stopping
        if passed_over and request.strictness == request.STRICT:
            reply.message = f"Could not switch {', '.join(sorted(passed_over))}."
        elif starting and not self._hardware_active:
            reply.message = "The hardware's interfaces are not available."
        elif self._commanding <= active:
            reply.message = "Another controller has claimed the joints."
        else:
            reply.ok, self._active = True, active
            if self._commanding & (starting | stopping):
                self._change_command()
        return reply

    def _change_command(self) -> None:
        with self._lock:
            self._controller.deactivated = self._holding not in self._active
            self._arm.hold()
            if self._locked:
                self._arm.reflex = self._locked = False

    def _limit(
        self, request: SetFullCollisionBehavior.Request, reply: SetFullCollisionBehavior.Response
    ) -> SetFullCollisionBehavior.Response:
        """Of all the thresholds, the simulated arm knows the force alone."""
        self._notice_reflex()
        if self._commanding & self._active:
            reply.error = WHILE_MOVING
        else:
            self._arm.reflex_force = float(min(request.upper_force_thresholds_nominal[:3]))
            reply.success = True
        return reply

    def _lead(self, point: JointTrajectoryPoint) -> None:
        """A person's hand takes the joints to these positions, if the arm yields."""
        self._notice_reflex()
        goal, duration = np.array(point.positions), seconds(point.time_from_start)
        sound = goal.shape == (7,) and np.isfinite(goal).all() and 0 < duration <= MAX_DURATION
        if sound and GRAVITY_COMPENSATION in self._active:
            with self._lock:
                ends = np.array([self._arm.positions, goal])
                self._arm.start(Trajectory(np.array([0, duration]), ends, np.zeros((2, 7))))
