"""The gripper of `hardware.py`, over franka_gripper's actions or a plain GripperCommand."""

from threading import Event
from typing import Any

from rclpy.node import Node

from control_msgs.action import GripperCommand
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import STARTUP_TIMEOUT, ActionLink, call_action, connect_action
from lmm3dp_core.settings import RobotProfile
from lmm3dp_executor.hardware import Gripper

GRIPPER_SPEED, GRIPPER_TIMEOUT = 0.1, 15.0


def connect_gripper(node: Node, robot: RobotProfile, timeout: float = STARTUP_TIMEOUT) -> Gripper:
    if robot.gripper_command:
        return CommandedGripper(node, robot, timeout)
    return FrankaGripper(node, robot, timeout)


class FrankaGripper:
    def __init__(self, node: Node, robot: RobotProfile, timeout: float) -> None:
        namespace, self._widest = robot.gripper_namespace, robot.max_grip_width
        self._move = connect_action(node, Move, f"{namespace}/move", timeout)
        self._grasp = connect_action(node, Grasp, f"{namespace}/grasp", timeout)

    def open(self, cancel: Event) -> None:
        self._send(self._move, Move.Goal(width=self._widest, speed=GRIPPER_SPEED), cancel)

    def close(self, force: float, cancel: Event) -> None:
        # The object's width is unknown, so every gap counts as a grasp.
        any_gap = GraspEpsilon(inner=self._widest, outer=self._widest)
        goal = Grasp.Goal(width=0.0, epsilon=any_gap, speed=GRIPPER_SPEED, force=float(force))
        self._send(self._grasp, goal, cancel)

    def _send(self, client: ActionLink, goal: Any, cancel: Event) -> None:
        result = _whole_stroke(client, goal, cancel)
        # With no text, a failure only says that the fingers met something on their way.
        if result.error:
            raise Lmm3dpError(
                ErrorCode.GRIPPER_FAILED,
                f"{client.name} failed: {result.error}. Check the hand, and home it.",
            )


class CommandedGripper:
    """ros2_control's gripper controller, whose position is that of one finger."""

    def __init__(self, node: Node, robot: RobotProfile, timeout: float) -> None:
        self._widest = robot.max_grip_width
        self._client = connect_action(node, GripperCommand, robot.gripper_command, timeout)

    def open(self, cancel: Event) -> None:
        if not self._send(self._widest / 2, 0, cancel).reached_goal:
            raise Lmm3dpError(
                ErrorCode.GRIPPER_FAILED, f"{self._client.name} did not open. Check the hand."
            )

    def close(self, force: float, cancel: Event) -> None:
        self._send(0, force, cancel)  # on an object it stalls, short of the goal

    def _send(self, position: float, force: float, cancel: Event) -> GripperCommand.Result:
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = float(position), float(force)
        return _whole_stroke(self._client, goal, cancel)


def _whole_stroke(client: ActionLink, goal: Any, cancel: Event) -> Any:
    """A cancel waits for the fingers: halfway, they would read as holding something."""
    raise_if_cancelled(cancel)
    result = call_action(client, goal, Event(), GRIPPER_TIMEOUT).result
    raise_if_cancelled(cancel)
    return result
