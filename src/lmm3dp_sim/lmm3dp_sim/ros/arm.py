"""The action of a joint trajectory controller."""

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
from lmm3dp_sim.franka import REFLEX_FORCE, MockArm

Result = FollowJointTrajectory.Result

MAX_DURATION = 600.0


class ArmController:
    """As the real one: a malformed goal is rejected, and a new goal replaces the running one."""

    def __init__(self, node: Node, arm: MockArm, lock: Lock, robot: RobotProfile) -> None:
        self._node, self._arm, self._lock, self._joints = node, arm, lock, robot.joints
        self._active: ServerGoalHandle | None = None
        self.failing = False  # an injected fault: it gives up on every trajectory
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
            self._read(goal.trajectory)
        except ValueError as error:
            self._node.get_logger().error(f"Rejected a trajectory: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if handle is self._active:
            with self._lock:
                self._arm.hold()
        return CancelResponse.ACCEPT

    async def _follow(self, handle: ServerGoalHandle) -> FollowJointTrajectory.Result:
        if not handle.is_cancel_requested:
            self._active = handle
            with self._lock:
                self._arm.start(self._read(handle.request.trajectory))
            await in_worker(self._node, lambda: self._wait_for_end(handle))
        if self._arm.reflex:
            handle.abort()
            return Result(
                error_code=Result.PATH_TOLERANCE_VIOLATED,
                error_string=f"a contact of over {REFLEX_FORCE:.0f} N tripped the reflex",
            )
        if handle.is_cancel_requested:
            handle.canceled()
        elif self.failing:
            with self._lock:
                self._arm.hold()
            handle.abort()
            return Result(
                error_code=Result.PATH_TOLERANCE_VIOLATED,
                error_string="Aborted due to path tolerance violation",
            )
        elif self._replaced(handle):
            handle.abort()
            return Result(error_code=Result.INVALID_GOAL, error_string="replaced by a newer goal")
        else:
            handle.succeed()
        return Result()

    def _replaced(self, handle: ServerGoalHandle) -> bool:
        return handle is not self._active

    def _wait_for_end(self, handle: ServerGoalHandle) -> None:
        wait_until(
            lambda: self._replaced(handle) or self.failing or not self._arm.moving,
            10 * MAX_DURATION,
        )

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
        if times[0] == 0:
            return Trajectory(times, positions, velocities)
        return Trajectory(
            np.r_[0, times],
            np.vstack([self._arm.positions, positions]),
            np.vstack([self._arm.velocities, velocities]),
        )
