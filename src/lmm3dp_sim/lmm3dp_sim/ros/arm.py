"""The action of a joint trajectory controller."""

import time
from collections.abc import Callable
from threading import Lock

import numpy as np
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory

from control_msgs.action import FollowJointTrajectory
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.ros import in_worker, wait_until
from lmm3dp_core.ros.messages import seconds
from lmm3dp_core.settings import RobotProfile
from lmm3dp_sim.franka import MockArm

Result = FollowJointTrajectory.Result

MAX_DURATION = 600.0
RESULT_DELAY = 0.05  # the real one decides in its control loop, and tells from a timer


class ArmController:
    """As the real one: a malformed goal is rejected, and a new goal replaces the running one.

    A cancel between a goal's end and its result loses that result, until the next goal.
    """

    def __init__(self, node: Node, arm: MockArm, lock: Lock, robot: RobotProfile) -> None:
        self._node, self._arm, self._lock, self._joints = node, arm, lock, robot.joints
        self._active: ServerGoalHandle | None = None
        self._cancelled_late: ServerGoalHandle | None = None
        self.deactivated = False
        # Injected faults: it gives up on every trajectory; a reflex comes just before a cancel.
        self.failing = self.reflex_at_cancel = False
        ActionServer(
            node,
            FollowJointTrajectory,
            robot.arm_action,
            self._follow,
            goal_callback=self._on_goal,
            cancel_callback=self._on_cancel,
        )

    def _on_goal(self, goal: FollowJointTrajectory.Goal) -> GoalResponse:
        try:
            if self.deactivated:
                raise ValueError("the controller is not running")
            self._read(goal.trajectory)
        except ValueError as error:
            self._node.get_logger().error(f"Rejected a trajectory: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if handle is self._active:
            with self._lock:
                if self.reflex_at_cancel:
                    self._arm.trip()
                if self._arm.moving and not self.deactivated:
                    self._arm.hold()
                else:
                    self._cancelled_late = handle
        return CancelResponse.ACCEPT

    async def _follow(self, handle: ServerGoalHandle) -> FollowJointTrajectory.Result:
        if not handle.is_cancel_requested:
            self._active = handle
            with self._lock:
                if not self.deactivated:
                    self._arm.start(self._read(handle.request.trajectory))
            result = await in_worker(self._node, lambda: self._wait_for_end(handle))
            if not handle.is_cancel_requested:
                (handle.abort if result.error_code else handle.succeed)()
                return result
            if handle is self._cancelled_late:
                await in_worker(self._node, lambda: self._wait(lambda: self._replaced(handle)))
        handle.canceled()
        return Result()

    def _replaced(self, handle: ServerGoalHandle) -> bool:
        return handle is not self._active

    def _wait_for_end(self, handle: ServerGoalHandle) -> FollowJointTrajectory.Result:
        self._wait(
            lambda: (
                self._replaced(handle) or self.failing or self.deactivated or not self._arm.moving
            )
        )
        if self._replaced(handle):
            return Result(error_code=Result.INVALID_GOAL, error_string="replaced by a newer goal")
        result = self._outcome()
        time.sleep(RESULT_DELAY)
        return result

    def _outcome(self) -> FollowJointTrajectory.Result:
        if self._arm.reflex:
            return Result(
                error_code=Result.PATH_TOLERANCE_VIOLATED,
                error_string=f"a contact of over {self._arm.reflex_force:.0f} N tripped the reflex",
            )
        if self.deactivated:
            return Result(
                error_code=Result.INVALID_GOAL,
                error_string="Current goal cancelled during deactivate transition.",
            )
        if self.failing:
            with self._lock:
                self._arm.hold()
            return Result(
                error_code=Result.PATH_TOLERANCE_VIOLATED,
                error_string="Aborted due to path tolerance violation",
            )
        return Result()

    @staticmethod
    def _wait(condition: Callable[[], bool]) -> None:
        wait_until(condition, 10 * MAX_DURATION)

    def _read(self, message: JointTrajectory) -> Trajectory:
        names, points = list(message.joint_names), message.points
        if sorted(names) != sorted(self._joints):
            raise ValueError(f"the joints must be {', '.join(self._joints)}")
        if any(len(p.positions) != 7 or len(p.velocities) not in (0, 7) for p in points):
            raise ValueError("each point needs a value for each joint")
        times = np.array([seconds(point.time_from_start) for point in points])
        if not points or times[0] < 0 or (np.diff(times) <= 0).any():
            raise ValueError("it needs points, at increasing times")
        if not 0 < times[-1] <= MAX_DURATION:
            raise ValueError(f"it must end after 0 s and within {MAX_DURATION:.0f} s")
        order = [names.index(joint) for joint in self._joints]
        positions = np.array([point.positions for point in points])[:, order]
        velocities = np.array([point.velocities or [0.0] * 7 for point in points])[:, order]
        if not np.isfinite([positions, velocities]).all():
            raise ValueError("its values must be finite")
        return Trajectory(times, positions, velocities)
