"""The protocol behind which motion planners stand."""

from typing import Protocol

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_executor.obstacles import Obstacles


class MotionPlanner(Protocol):
    """Raises UNREACHABLE if no joints give the goal, and NO_MOTION_PLAN if no path leads there."""

    def plan_free(self, start: RobotState, goal: Pose | Array, obstacles: Obstacles) -> Trajectory:
        """Any path around the obstacles, to a fingertip pose or to joint positions."""

    def plan_straight(self, start: RobotState, goal: Pose) -> Trajectory:
        """A slow, straight line of the fingertips, checked against fixed geometry only."""
