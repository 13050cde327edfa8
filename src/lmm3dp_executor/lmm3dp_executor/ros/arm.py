"""The arm of `hardware.py`, over a joint trajectory controller."""

import time
from threading import Event
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.duration import Duration
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from control_msgs.action import FollowJointTrajectory
from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.motion import HALTING_TIME, Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import WatchedTopic, connect_action, read_robot_state
from lmm3dp_core.ros.clients import GoalRejected, SentGoal, await_result, send_goal
from lmm3dp_core.ros.messages import to_pose
from lmm3dp_core.settings import RobotProfile
from lmm3dp_executor.ros.guard import guarded

STOPPING_TIME = 0.2
# A reflex makes ros2_control deactivate the controller, which is all that its result tells.
REFLEX_WORDS = ("reflex", "deactivate")
RECOVER = "Clear what the arm has met, then run `recover`."


class RosArm:
    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self._node, self._robot, self._model = node, robot, RobotModel(robot)
        self._controller = connect_action(node, FollowJointTrajectory, robot.arm_action)
        self._path = WatchedTopic(node, Path, "/executor/path", robot.base_frame)

    def state(self) -> RobotState:
        return read_robot_state(self._node, self._robot)

    def follow(self, trajectory: Trajectory, cancel: Event, stop_force: float | None) -> None:
        self._path.show(lambda: self._to_path(trajectory))
        with guarded(self._node, self._robot, cancel, stop_force) as stop:
            self._send(trajectory, stop)
        raise_if_cancelled(cancel)

    def _send(self, trajectory: Trajectory, stop: Event) -> None:
        raise_if_cancelled(stop)
        self.check(
            await_result(
                self._controller, self.start(trajectory), stop, 3 * trajectory.times[-1] + 10
            ),
            stop,
        )

    def start(self, trajectory: Trajectory) -> SentGoal:
        """Without waiting, and with no guard. It replaces what the controller was following."""
        goal = FollowJointTrajectory.Goal(trajectory=self._to_message(trajectory))
        try:
            return send_goal(self._controller, goal)
        except GoalRejected as error:
            raise Lmm3dpError(
                ErrorCode.CONTROLLER_FAILED, f"{error.message} After a reflex, run `recover`."
            ) from None

    def halt(self, sent: SentGoal) -> None:
        (now := Event()).set()
        self.check(await_result(self._controller, sent, now, 0), now)

    def check(self, response: Any, stop: Event) -> None:
        """Raises unless the controller has finished, or was stopped by `stop`."""
        if response.status == GoalStatus.STATUS_CANCELED:
            asked = stop.is_set()
            time.sleep(STOPPING_TIME)
            if not asked:
                raise Lmm3dpError(ErrorCode.CANCELLED, "The arm was stopped where it was.")
        elif response.status != GoalStatus.STATUS_SUCCEEDED:
            time.sleep(HALTING_TIME)
            reason = response.result.error_string.rstrip(".") or "no reason given"
            if any(word in reason.lower() for word in REFLEX_WORDS):
                raise Lmm3dpError(ErrorCode.REFLEX, f"The arm has locked: {reason}. {RECOVER}")
            raise Lmm3dpError(
                ErrorCode.CONTROLLER_FAILED,
                f"The arm's controller gave up: {reason}. Check the arm before the next task.",
            )

    def _to_path(self, trajectory: Trajectory) -> Path:
        poses = map(self._model.tcp_pose, trajectory.positions)
        return Path(poses=[PoseStamped(pose=to_pose(pose)) for pose in poses])

    def _to_message(self, trajectory: Trajectory) -> JointTrajectory:
        points = [
            JointTrajectoryPoint(
                positions=positions.tolist(),
                velocities=velocities.tolist(),
                time_from_start=Duration(seconds=float(at)).to_msg(),
            )
            for at, positions, velocities in zip(
                trajectory.times, trajectory.positions, trajectory.velocities, strict=True
            )
        ]
        # A real controller rejects a last point whose velocity is not exactly zero.
        points[-1].velocities = [0.0] * len(self._robot.joints)
        return JointTrajectory(joint_names=self._robot.joints, points=points)
