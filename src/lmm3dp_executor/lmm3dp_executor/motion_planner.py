"""The protocol behind which motion planners stand."""

from typing import Protocol

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_executor.obstacles import Obstacles

# In a straight move, a turn of one radian takes as long as a line of this length.
METRES_PER_RADIAN = 0.12
PRESSING = 0.4  # of `contact_speed`, for fingertips that may meet a hard stop head on
# Searching only this many radians beyond the start and the goal keeps a detour from swinging
# through unseen space.
DETOUR = 0.7


class MotionPlanner(Protocol):
    """Raises UNREACHABLE if no joints give the goal, and NO_MOTION_PLAN if no path leads there."""

    def plan_free(self, start: RobotState, goal: Pose | Array, obstacles: Obstacles) -> Trajectory:
        """Any path around the obstacles, to a fingertip pose or to joint positions."""

    def plan_straight(self, start: RobotState, goal: Pose) -> Trajectory:
        """A slow, straight line of the fingertips, checked against fixed geometry only."""


def unreachable(position: Array) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.UNREACHABLE,
        f"The arm cannot reach {position.round(3).tolist()} within its joint limits; "
        "move the target closer to the middle of the counter.",
    )


def no_plan(cause: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.NO_MOTION_PLAN, f"{cause}; clear the space there and try again.")
