"""The motion planners, by name."""

from importlib.util import find_spec

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.settings import Settings
from lmm3dp_executor.motion_planner import MotionPlanner

MOTION_PLANNERS = ("builtin", "moveit")


def has_moveit() -> bool:
    return find_spec("moveit") is not None


def check_motion_planner(name: str) -> None:
    if name not in MOTION_PLANNERS:
        problem = unknown_name("motion planner", name, MOTION_PLANNERS)
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, problem)
    if name == "moveit" and not has_moveit():
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            "MoveIt is not installed. Install ros-jazzy-moveit-py, or choose the builtin planner.",
        )


def make_motion_planner(name: str, settings: Settings) -> MotionPlanner:
    check_motion_planner(name)
    if name == "moveit":
        from lmm3dp_executor.ros.moveit_planner import MoveItPlanner

        return MoveItPlanner(settings)
    from lmm3dp_executor.builtin_planner import BuiltinPlanner

    return BuiltinPlanner(settings)
