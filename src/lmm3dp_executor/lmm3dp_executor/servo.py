"""Teleoperation's steps: short moves towards a target, within the cell's limits.

Each step goes on from the last one's end, and the controller from its last setpoint. A load bends
the arm, so steps from where the hand is measured to be would add up that sag, and sink.
The sag is measured whenever the hand rests, and the steps aim that much higher.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_executor.collision import NO_OBSTACLES, CollisionChecker
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_executor.motion_planner import METRES_PER_RADIAN, PRESSING

# Each step ends at rest, so the arm stops by itself unless the next one replaces it in time.
PERIOD, HORIZON = 0.1, 0.3

_TURN_SPEED = 0.7  # radians a second
_THERE, _FREED = 0.0005, 0.005
_STEPS_TO_SETTLE = 6
_GIVE = 0.03  # metres by which a load or a contact may hold the hand back


class Servo:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._robot = settings, RobotModel(settings.robot)
        self._ik = InverseKinematics(settings.robot)
        self._aim: Array | None = None  # the joints at the last step's end
        self._sag, self._rested = 0.0, 0  # metres; periods since the last step
        self._heading = np.zeros(6)  # of the last real move: its shift and its turn
        self._contact: tuple[Array, Array] | None = None  # where, and with which heading

    def restart(self) -> None:
        """The controller has been halted, and holds the arm where it was."""
        self._aim = None

    def note_contact(self, state: RobotState) -> None:
        """From now the hand only backs away, until it is free."""
        # Each stop measures the force anew, so more of them could add up to a reflex.
        if self._contact:
            raise Lmm3dpError(
                ErrorCode.NO_MOTION_PLAN, "The hand met something again as it backed away; free it."
            )
        self._contact = self._robot.tcp_pose(state.joints).position, self._heading
        self.restart()

    def step(self, state: RobotState, target: Pose) -> Trajectory | None:
        """At most one in each `PERIOD`. None if the hand is there, or may not go on."""
        settings, start = self._settings, state.joints if self._aim is None else self._aim
        aim, hand = self._robot.tcp_pose(start), self._robot.tcp_pose(state.joints)
        self._rested += 1
        if self._aim is not None and self._rested > _STEPS_TO_SETTLE:
            self._sag = float(np.clip(aim.position[2] - hand.position[2], 0, _GIVE))
        inside = np.clip(target.position, settings.workspace.low, settings.workspace.high)
        shift = inside + np.array([0, 0, self._sag]) - aim.position
        turn = (target.rotation * aim.rotation.inv()).as_rotvec()
        heading = np.r_[shift, METRES_PER_RADIAN * turn]
        if self._contact and np.linalg.norm(hand.position - self._contact[0]) > _FREED:
            self._contact = None
        if self._contact and heading @ self._contact[1] > 0:
            return None
        if np.linalg.norm(shift) < _THERE and np.linalg.norm(turn) < 10 * _THERE:
            return None

        # One share for both, so that the hand keeps to the line between the two poses.
        speed, ahead = settings.motion.contact_speed, max(shift @ aim.rotation.apply([0, 0, 1]), 0)
        share = _share(
            [shift / speed, turn / _TURN_SPEED, np.array([0, 0, ahead / speed / PRESSING])]
        )
        goal = Pose(aim.position + share * shift, Rotation.from_rotvec(share * turn) * aim.rotation)
        if _apart(hand, goal) > max(_apart(hand, aim), HORIZON * speed + _GIVE):
            return None
        if (solved := self._ik.solve(goal, start)) is None:
            return None
        speeds = settings.motion.speed_scale * np.array(settings.robot.max_velocity)
        change = solved - start
        joints = start + _share((change / speeds)[:, None]) * change
        if not CollisionChecker(settings, self._robot, state, NO_OBSTACLES).is_free(joints):
            return None
        # Pressing on something, a still hand wanders; only a real move tells the way it went.
        self._heading = heading if np.linalg.norm(heading) > 4 * _THERE else self._heading
        self._aim, self._rested = joints, 0
        return Trajectory(np.array([HORIZON]), joints[None], np.zeros((1, 7)))


def _apart(one: Pose, other: Pose) -> float:
    return max(one.distance_to(other), METRES_PER_RADIAN * one.angle_to(other))


def _share(durations: Array | list[Array]) -> float:
    """Of a move whose parts would take the lengths of these vectors, at full speed."""
    return float(PERIOD / max(np.linalg.norm(durations, axis=1).max(), PERIOD))
