"""The arm and the gripper of `hardware.py`, over a Franka driver's actions."""

import math
import time
from threading import Event
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import WrenchStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from control_msgs.action import FollowJointTrajectory
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import GraspEpsilon
from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.ros import (
    ActionLink,
    call_action,
    connect_action,
    read_robot_state,
    subscribed,
    wait_until,
)
from lmm3dp_core.ros.robot_state import TIMEOUT as STATE_TIMEOUT
from lmm3dp_core.settings import RobotProfile

STOPPING_TIME = 0.2
MAX_FORCE_AGE = 1.0
GRIPPER_WIDTH, GRIPPER_SPEED, GRIPPER_TIMEOUT = 0.08, 0.1, 15.0


class RosArm:
    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self._node, self._robot = node, robot
        self._controller = connect_action(node, FollowJointTrajectory, robot.arm_action)

    def state(self) -> RobotState:
        return read_robot_state(self._node, self._robot)

    def follow(self, trajectory: Trajectory, cancel: Event, stop_force: float | None) -> None:
        if stop_force is None:
            self._send(trajectory, cancel)
        else:
            self._send_until_contact(trajectory, cancel, stop_force)
        raise_if_cancelled(cancel)

    def _send_until_contact(self, trajectory: Trajectory, cancel: Event, force: float) -> None:
        guard, topic = _ContactGuard(cancel, force), self._robot.wrench_topic
        with subscribed(self._node, WrenchStamped, topic, guard.note, qos_profile_sensor_data):
            if wait_until(lambda: not guard.blind, STATE_TIMEOUT):
                self._send(trajectory, guard)
        if guard.blind or guard.went_blind:
            raise Lmm3dpError(
                ErrorCode.ROBOT_STATE_STALE,
                f"A straight move needs the force on {topic}, which is silent. The arm is at "
                "rest; check the robot's driver.",
            )

    def _send(self, trajectory: Trajectory, stop: Event) -> None:
        goal = FollowJointTrajectory.Goal(trajectory=self._to_message(trajectory))
        response = call_action(self._controller, goal, stop, 3 * trajectory.times[-1] + 10)
        if response.status == GoalStatus.STATUS_CANCELED and stop.is_set():
            time.sleep(STOPPING_TIME)
        elif response.status != GoalStatus.STATUS_SUCCEEDED:
            reason = response.result.error_string or "no reason given"
            raise Lmm3dpError(
                ErrorCode.REFLEX if "reflex" in reason.lower() else ErrorCode.CONTROLLER_FAILED,
                f"The arm's controller gave up: {reason}. Check the arm before the next task.",
            )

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


class _ContactGuard(Event):
    """Set by a cancel, by a force that rises too far, or by the loss of the force readings."""

    def __init__(self, cancel: Event, stop_force: float) -> None:
        super().__init__()
        self._cancel, self._stop_force = cancel, stop_force
        self._limit: float | None = None
        self._heard = -math.inf
        self.went_blind = False

    @property
    def blind(self) -> bool:
        return time.monotonic() - self._heard > MAX_FORCE_AGE

    def note(self, message: WrenchStamped) -> None:
        vector = message.wrench.force
        force = float(np.linalg.norm([vector.x, vector.y, vector.z]))
        if not math.isfinite(force):
            return
        self._heard = time.monotonic()
        if self._limit is None:
            self._limit = force + self._stop_force
        if force > self._limit:
            self.set()

    def is_set(self) -> bool:
        self.went_blind |= self.blind
        return super().is_set() or self._cancel.is_set() or self.went_blind


class RosGripper:
    def __init__(self, node: Node, robot: RobotProfile) -> None:
        self._move = connect_action(node, Move, f"{robot.gripper_namespace}/move")
        self._grasp = connect_action(node, Grasp, f"{robot.gripper_namespace}/grasp")

    def open(self, cancel: Event) -> None:
        self._send(self._move, Move.Goal(width=GRIPPER_WIDTH, speed=GRIPPER_SPEED), cancel)

    def close(self, force: float, cancel: Event) -> None:
        # The object's width is unknown, so every gap counts as a grasp.
        any_gap = GraspEpsilon(inner=GRIPPER_WIDTH, outer=GRIPPER_WIDTH)
        goal = Grasp.Goal(width=0.0, epsilon=any_gap, speed=GRIPPER_SPEED, force=float(force))
        self._send(self._grasp, goal, cancel)

    def _send(self, client: ActionLink, goal: Any, cancel: Event) -> None:
        result = call_action(client, goal, cancel, GRIPPER_TIMEOUT).result
        raise_if_cancelled(cancel)
        # With no text, a failure only says that the fingers met something on their way.
        if result.error:
            raise Lmm3dpError(
                ErrorCode.GRIPPER_FAILED,
                f"{client.name} failed: {result.error}. Check the hand, and home it.",
            )
