"""The gripper of `hardware.py`, over franka_gripper's actions or a plain GripperCommand."""

from abc import ABC, abstractmethod
from threading import Event
from typing import Any

from rclpy.node import Node

from control_msgs.action import GripperCommand
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.force_guard import fingers_pushed
from lmm3dp_core.ros import STARTUP_TIMEOUT, ActionLink, connect_action
from lmm3dp_core.ros.clients import await_result, send_goal
from lmm3dp_core.settings import RobotProfile
from lmm3dp_executor.hardware import Gripper
from lmm3dp_executor.ros.guard import guarded

GRIPPER_SPEED, GRIPPER_TIMEOUT = 0.1, 15.0


def connect_gripper(node: Node, robot: RobotProfile, timeout: float = STARTUP_TIMEOUT) -> Gripper:
    if robot.gripper_command:
        return CommandedGripper(node, robot, timeout)
    return FrankaGripper(node, robot, timeout)


class _Hand(ABC):
    """A cancel waits for the fingers: halfway, they would read as holding something."""

    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self._node, self._robot = node, robot

    def open(self, cancel: Event) -> None:
        raise_if_cancelled(cancel)
        self._open()
        raise_if_cancelled(cancel)

    def close(self, force: float, cancel: Event, stop_force: float | None = None) -> None:
        raise_if_cancelled(cancel)
        if stop_force is None:
            self._close(force, Event())
        else:
            self._close_guarded(force, stop_force)
        raise_if_cancelled(cancel)

    def _close_guarded(self, force: float, stop_force: float) -> None:
        with guarded(self._node, self._robot, Event(), stop_force) as stop:
            if not stop.is_set():
                self._close(force, stop)
            if stopped := stop.is_set():
                self._open()
        if stopped:
            raise fingers_pushed(stop_force)

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _close(self, force: float, stop: Event) -> None: ...


class FrankaGripper(_Hand):
    def __init__(self, node: Node, robot: RobotProfile, timeout: float) -> None:
        super().__init__(node, robot)
        namespace, self._widest = robot.gripper_namespace, robot.max_grip_width
        self._move = connect_action(node, Move, f"{namespace}/move", timeout)
        self._grasp = connect_action(node, Grasp, f"{namespace}/grasp", timeout)

    def _open(self) -> None:
        self._send(self._move, Move.Goal(width=self._widest, speed=GRIPPER_SPEED), Event())

    def _close(self, force: float, stop: Event) -> None:
        # The object's width is unknown, so every gap counts as a grasp.
        any_gap = GraspEpsilon(inner=self._widest, outer=self._widest)
        goal = Grasp.Goal(width=0.0, epsilon=any_gap, speed=GRIPPER_SPEED, force=float(force))
        self._send(self._grasp, goal, stop)

    def _send(self, client: ActionLink, goal: Any, stop: Event) -> None:
        result = _stroke(client, goal, stop)
        # With no text, a failure only says that the fingers met something on their way.
        if result.error and not stop.is_set():
            raise Lmm3dpError(
                ErrorCode.GRIPPER_FAILED,
                f"{client.name} failed: {result.error}. Check the hand, and home it.",
            )


class CommandedGripper(_Hand):
    """ros2_control's gripper controller, whose position is that of one finger."""

    def __init__(self, node: Node, robot: RobotProfile, timeout: float) -> None:
        super().__init__(node, robot)
        self._client = connect_action(node, GripperCommand, robot.gripper_command, timeout)

    def _open(self) -> None:
        if not self._send(self._robot.max_grip_width / 2, 0, Event()).reached_goal:
            raise Lmm3dpError(
                ErrorCode.GRIPPER_FAILED, f"{self._client.name} did not open. Check the hand."
            )

    def _close(self, force: float, stop: Event) -> None:
        self._send(0, force, stop)  # on an object it stalls, short of the goal

    def _send(self, position: float, force: float, stop: Event) -> GripperCommand.Result:
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = float(position), float(force)
        return _stroke(self._client, goal, stop)


def _stroke(client: ActionLink, goal: Any, stop: Event) -> Any:
    return await_result(client, send_goal(client, goal), stop, GRIPPER_TIMEOUT).result
