"""Teleoperation's steps: short moves towards a target, within the cell's limits."""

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

_PEAK = 1.5  # of a cubic's speed, over its mean
_TURN_SPEED = 0.7  # radians a second
_THERE, _FREED = 0.0005, 0.005


class Servo:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._robot = settings, RobotModel(settings.robot)
        self._ik = InverseKinematics(settings.robot)
        self._heading = np.zeros(6)  # of the last real move: its shift and its turn
        self._contact: tuple[Array, Array] | None = None  # where, and with which heading

    def note_contact(self, state: RobotState) -> None:
        """From now the hand only backs away, until it is free."""
        # Each stop measures the force anew, so more of them could add up to a reflex.
        if self._contact:
            raise Lmm3dpError(
                ErrorCode.NO_MOTION_PLAN, "The hand met something again as it backed away; free it."
            )
        self._contact = self._robot.tcp_pose(state.joints).position, self._heading

    def step(self, state: RobotState, target: Pose) -> Trajectory | None:
        """None if the hand is there, or may not go on."""
        settings, hand = self._settings, self._robot.tcp_pose(state.joints)
        shift = (
            np.clip(target.position, settings.workspace.low, settings.workspace.high)
            - hand.position
        )
        turn = (target.rotation * hand.rotation.inv()).as_rotvec()
        heading = np.r_[shift, METRES_PER_RADIAN * turn]
        if self._contact and np.linalg.norm(hand.position - self._contact[0]) > _FREED:
            self._contact = None
        if self._contact and heading @ self._contact[1] > 0:
            return None
        if np.linalg.norm(shift) < _THERE and np.linalg.norm(turn) < 10 * _THERE:
            return None

        # One share for both, so that the hand keeps to the line between the two poses.
        speed, ahead = settings.motion.contact_speed, max(shift @ hand.rotation.apply([0, 0, 1]), 0)
        share = _share(
            [shift / speed, turn / _TURN_SPEED, np.array([0, 0, ahead / speed / PRESSING])]
        )
        goal = Pose(
            hand.position + share * shift, Rotation.from_rotvec(share * turn) * hand.rotation
        )
        if (solved := self._ik.solve(goal, state.joints)) is None:
            return None
        speeds = settings.motion.speed_scale * np.array(settings.robot.max_velocity)
        change = solved - state.joints
        joints = state.joints + _share((change / speeds)[:, None]) * change
        if not CollisionChecker(settings, self._robot, state, NO_OBSTACLES).is_free(joints):
            return None
        # Pressing on something, a still hand wanders; only a real move tells the way it went.
        self._heading = heading if np.linalg.norm(heading) > 4 * _THERE else self._heading
        return Trajectory(np.array([HORIZON]), joints[None], np.zeros((1, 7)))


def _share(durations: Array | list[Array]) -> float:
    """Of a move whose parts would take the lengths of these vectors, at full speed."""
    longest = _PEAK * np.linalg.norm(durations, axis=1).max()
    return float(HORIZON / max(longest, HORIZON))
