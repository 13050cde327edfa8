"""Joint positions for a fingertip pose, by mink."""

from collections.abc import Iterator
from itertools import product

import mink
import numpy as np

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import RobotProfile
from lmm3dp_executor.motion_planner import unreachable

_ITERATIONS, _MAX_STEP = 80, 0.3
_POSITION_TOLERANCE, _ANGLE_TOLERANCE = 3e-4, 3e-3
# The real arm faults at its limits, so solutions keep this far from them.
_LIMIT_MARGIN = 0.05
_DOWNWARD = np.radians(30)
_TIGHT = 0.1  # radians from a limit
_SWIVEL_COST = 0.5  # an elbow that is up keeps clear of the furniture
_WRIST = (0, 0, -0.21)  # from the fingertips


class InverseKinematics:
    def __init__(self, profile: RobotProfile) -> None:
        model = RobotModel(profile).model
        model.jnt_range[:7] = np.c_[profile.lower, profile.upper] + [_LIMIT_MARGIN, -_LIMIT_MARGIN]
        self._home, self._range = profile.home, model.jnt_range[:7].T
        self._configuration = mink.Configuration(model)
        self._limits = [mink.ConfigurationLimit(model)]
        self._task = mink.FrameTask("tcp", "site", position_cost=1, orientation_cost=0.3)

    def reach(self, goal: Pose, start: Array) -> Array:
        return self.postures(goal, start)[0]

    def postures(self, goal: Pose, start: Array) -> list[Array]:
        """Ways to reach a pose, best first. Raises if there is none."""
        if goal.rotation.as_matrix()[2, 2] < -np.cos(_DOWNWARD):
            # Starting from home, swung towards the goal, gives the elbow-up posture every time.
            facing = np.array(self._home)
            facing[[0, 6]] += np.arctan2(goal.position[1], goal.position[0]) - facing[0]
            for seed in (facing, start):
                if (joints := self.solve(goal, seed)) is not None:
                    return [joints]
        # The straight moves that follow cannot change the posture, so it must leave them room.
        solutions = (self.solve(goal, seed) for seed in _seeds(goal))
        if found := [joints for joints in solutions if joints is not None]:
            return sorted(found, key=self._strain)
        raise unreachable(goal.position)

    def _strain(self, joints: Array) -> float:
        room = np.minimum(joints - self._range[0], self._range[1] - joints)
        return float((1 / (room + _TIGHT)).sum() + _SWIVEL_COST * joints[2] ** 2)

    def solve(self, pose: Pose, seed: Array) -> Array | None:
        """The solution that `seed` leads to, or None."""
        target = np.r_[pose.rotation.as_quat(scalar_first=True), pose.position]
        self._task.set_target(mink.SE3(target))
        self._configuration.update(np.r_[np.clip(seed, *self._range), 0, 0])
        for _ in range(_ITERATIONS):
            error = self._task.compute_error(self._configuration).reshape(2, 3)
            if (np.linalg.norm(error, axis=1) < (_POSITION_TOLERANCE, _ANGLE_TOLERANCE)).all():
                return np.array(self._configuration.q[:7])
            step = mink.solve_ik(
                self._configuration, [self._task], 1.0, "daqp", damping=1e-4, limits=self._limits
            )
            self._configuration.integrate_inplace(
                step, _MAX_STEP / max(np.abs(step).max(), _MAX_STEP)
            )
        return None


def _seeds(goal: Pose) -> Iterator[Array]:
    """The elbow up or leaning to either side, and the wrist turned each way."""
    x, y, _ = goal.apply(_WRIST)
    for swivel, forearm, roll in product((0, -0.7, 0.7), (-1.4, 1.4), (-0.8, 1.8)):
        yield np.array([np.arctan2(y, x) - 0.8 * swivel, 0.2, swivel, -2.1, forearm, 2.2, roll])
