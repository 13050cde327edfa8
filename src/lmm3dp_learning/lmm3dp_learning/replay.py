"""Where a recorded arm was, at any time."""

from itertools import pairwise

import numpy as np

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import RobotProfile
from lmm3dp_learning.hand_path import METRES_PER_RADIAN, Track

_EVERY, _MOST_SAMPLES = 0.2, 30  # seconds


class Replay:
    def __init__(self, track: Track, robot: RobotProfile) -> None:
        self._track, self._profile, self._model = track, robot, RobotModel(robot)

    def state(self, time: float) -> RobotState:
        track = self._track
        joints = np.array([np.interp(time, track.times, joint) for joint in track.joints.T])
        return self._profile.state(joints, float(np.interp(time, track.times, track.widths)))

    def hand(self, time: float) -> Pose:
        """The frame that its camera is fixed to."""
        return self._model.tcp_pose(self.state(time).joints) @ self._model.hand_in_tcp

    def moves(self, times: Array) -> Array:
        """How far the hand goes from each of these to the next."""
        return np.array([_apart(*pair) for pair in pairwise(map(self.hand, times))])

    def strays(self, start: float, end: float) -> float:
        """How far the hand, or a finger, gets meanwhile from where it was at the start."""
        hand, width = self.hand(start), self.state(start).gripper_width
        count = min(2 + int(abs(end - start) / _EVERY), _MOST_SAMPLES)
        return max(
            max(_apart(hand, self.hand(time)), abs(self.state(time).gripper_width - width) / 2)
            for time in np.linspace(start, end, count)[1:]
        )


def _apart(one: Pose, other: Pose) -> float:
    return float(np.hypot(one.distance_to(other), METRES_PER_RADIAN * one.angle_to(other)))
