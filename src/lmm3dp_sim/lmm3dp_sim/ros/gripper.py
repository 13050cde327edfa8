"""The actions of `franka_gripper`, with their quirks."""

import math
from collections.abc import Callable
from threading import Lock
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from std_srvs.srv import Trigger

from control_msgs.action import GripperCommand
from franka_msgs.action import Grasp, Homing, Move
from lmm3dp_core.ros import in_worker, wait_until
from lmm3dp_sim.franka import MAX_WIDTH, MockGripper

DEFAULT_SPEED, DEFAULT_EPSILON, SAME_WIDTH = 0.1, 0.005, 1e-4
MIN_FORCE = 1.0  # the hand closes even when asked for none
FEEDBACK_PERIOD, TIMEOUT = 0.1, 600.0


class GripperDriver:
    def __init__(self, node: Node, gripper: MockGripper, lock: Lock, namespace: str) -> None:
        self._node, self._gripper, self._lock = node, gripper, lock
        self._active: ServerGoalHandle | None = None
        for name, action_type, execute in (
            ("move", Move, self._move),
            ("grasp", Grasp, self._grasp),
            ("homing", Homing, self._home),
            ("gripper_action", GripperCommand, self._command),
        ):
            ActionServer(
                node, action_type, f"{namespace}/{name}", execute, cancel_callback=self._on_cancel
            )
        node.create_service(Trigger, f"{namespace}/stop", self._on_stop)

    async def _move(self, handle: ServerGoalHandle) -> Move.Result:
        goal = handle.request
        if not _in_range(goal.width, goal.speed):
            return _end(handle, False, Move.Result(error="width or speed out of range"))
        done = await self._run(
            handle,
            lambda: self._gripper.move(goal.width, goal.speed),
            lambda width: Move.Feedback(current_width=width),
        )
        return _end(handle, done, Move.Result(success=done))

    async def _grasp(self, handle: ServerGoalHandle) -> Grasp.Result:
        """A gap outside the epsilons aborts, with no error text and the fingers still pressing."""
        goal = handle.request
        if not _in_range(goal.width, goal.speed, goal.force):
            return _end(handle, False, Grasp.Result(error="width, speed or force out of range"))
        force, epsilon = max(goal.force, MIN_FORCE), goal.epsilon
        done = await self._run(
            handle,
            lambda: self._gripper.grasp(
                goal.width, goal.speed, force, epsilon.inner, epsilon.outer
            ),
            lambda width: Grasp.Feedback(current_width=width),
        )
        return _end(handle, done, Grasp.Result(success=done))

    async def _home(self, handle: ServerGoalHandle) -> Homing.Result:
        def feedback(width: float) -> Homing.Feedback:
            return Homing.Feedback(current_width=width)

        done = False
        await self._run(handle, lambda: self._gripper.move(0, DEFAULT_SPEED), feedback)
        if handle is self._active:
            done = await self._run(
                handle, lambda: self._gripper.move(MAX_WIDTH, DEFAULT_SPEED), feedback
            )
        return _end(handle, done, Homing.Result(success=done))

    async def _command(self, handle: ServerGoalHandle) -> GripperCommand.Result:
        """The goal is half the gap and the result the full gap. Closing is a grasp within 5 mm."""
        width, force = 2 * handle.request.command.position, handle.request.command.max_effort
        if not _in_range(width, DEFAULT_SPEED, force):
            return _end(handle, False, GripperCommand.Result())

        def start() -> None:
            if width >= self._gripper.width:
                self._gripper.move(width, DEFAULT_SPEED)
            else:
                self._gripper.grasp(
                    width, DEFAULT_SPEED, max(force, MIN_FORCE), DEFAULT_EPSILON, DEFAULT_EPSILON
                )

        done = abs(width - self._gripper.width) < SAME_WIDTH or await self._run(
            handle, start, lambda now: GripperCommand.Feedback(position=now)
        )
        result = GripperCommand.Result(position=self._gripper.width, reached_goal=done)
        return _end(handle, done, result)

    async def _run(
        self, handle: ServerGoalHandle, start: Callable[[], None], feedback: Callable[[float], Any]
    ) -> bool:
        """Whether the fingers ended where the command wanted them."""
        if handle.is_cancel_requested:
            return False
        self._active = handle
        with self._lock:
            start()

        def ended() -> bool:
            return handle is not self._active or not self._gripper.moving

        def follow() -> None:
            for _ in range(round(TIMEOUT / FEEDBACK_PERIOD)):
                if wait_until(ended, FEEDBACK_PERIOD):
                    return
                handle.publish_feedback(feedback(self._gripper.width))

        await in_worker(self._node, follow)
        return handle is self._active and self._gripper.succeeded

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if handle is self._active:
            self._stop()
        return CancelResponse.ACCEPT

    def _on_stop(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._stop()
        response.success = True
        return response

    def _stop(self) -> None:
        self._active = None
        with self._lock:
            self._gripper.stop()


def _in_range(width: float, speed: float, force: float = 0.0) -> bool:
    return 0 <= width <= MAX_WIDTH and 0 < speed < math.inf and 0 <= force < math.inf


def _end(handle: ServerGoalHandle, succeeded: bool, result: Any) -> Any:
    if handle.is_cancel_requested:
        handle.canceled()
    elif succeeded:
        handle.succeed()
    else:
        handle.abort()
    return result
