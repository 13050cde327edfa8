"""The built-in motion planner: mink for the goal, OMPL for the path, toppra for its timing."""

import numpy as np
from ompl import base, geometric, util
from scipy.spatial.transform import Rotation, Slerp

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_executor.collision import NO_OBSTACLES, PATH_STEP, CollisionChecker, densify
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_executor.obstacles import Obstacles
from lmm3dp_executor.timing import time_path

_LINE_STEP, _LINE_TURN, _MAX_JOINT_JUMP = 0.01, 0.05, 0.3
# A turn of one radian takes as long as a line of this length.
_METRES_PER_RADIAN = 0.12
_SEARCHES = 3
# Sampling only near the start and the goal keeps a detour from swinging through unseen space.
_DETOUR = 0.7


class BuiltinPlanner:
    def __init__(self, settings: Settings) -> None:
        util.noOutputHandler()
        self._settings, self._robot = settings, RobotModel()
        self._ik = InverseKinematics(settings.robot)

    def plan_free(self, start: RobotState, goal: Pose | Array, obstacles: Obstacles) -> Trajectory:
        checker = CollisionChecker(self._settings, self._robot, start, obstacles)
        joints = self._reach(goal, start) if isinstance(goal, Pose) else goal
        if not checker.is_free(joints):
            raise _no_plan("The arm would touch something at the goal")
        direct = np.array([start.joints, joints])
        if checker.is_path_free(direct):
            return time_path(densify(direct), self._settings)
        for attempt in range(_SEARCHES):
            path = self._search(direct, checker, seed=attempt + 1)
            # OMPL's smoothing may cut a corner that it has not checked.
            if path is not None and checker.is_path_free(path):
                return time_path(densify(path), self._settings)
        raise _no_plan("No path leads around the obstacles")

    def plan_straight(self, start: RobotState, goal: Pose) -> Trajectory:
        origin = self._robot.tcp_pose(start.joints)
        length, turn = origin.distance_to(goal), origin.angle_to(goal)
        rotation_at = Slerp([0, 1], Rotation.concatenate([origin.rotation, goal.rotation]))
        path = [start.joints]
        for share in np.linspace(0, 1, int(max(length / _LINE_STEP, turn / _LINE_TURN)) + 2)[1:]:
            position = origin.position + share * (goal.position - origin.position)
            joints = self._ik.solve(Pose(position, rotation_at(share)), path[-1])
            if joints is None or np.abs(joints - path[-1]).max() > _MAX_JOINT_JUMP:
                raise _unreachable(position)
            path.append(joints)
        checker = CollisionChecker(self._settings, self._robot, start, NO_OBSTACLES)
        if not all(map(checker.is_free, path[1:])):
            raise _no_plan("The straight move would hit fixed geometry or the arm itself")
        duration = max(length, turn * _METRES_PER_RADIAN) / self._settings.motion.contact_speed
        return time_path(np.array(path), self._settings, duration)

    def _reach(self, goal: Pose, start: RobotState) -> Array:
        # Starting from home, swung towards the goal, gives the elbow-up posture every time.
        facing = np.array(self._settings.robot.home)
        swing = np.arctan2(goal.position[1], goal.position[0]) - facing[0]
        facing[[0, 6]] += swing
        for seed in (facing, start.joints):
            if (joints := self._ik.solve(goal, seed)) is not None:
                return joints
        raise _unreachable(goal.position)

    def _search(self, ends: Array, checker: CollisionChecker, seed: int) -> Array | None:
        util.RNG.setSeed(seed)
        space, bounds = base.RealVectorStateSpace(7), base.RealVectorBounds(7)
        for joint in range(7):
            bounds.setLow(joint, ends[:, joint].min() - _DETOUR)
            bounds.setHigh(joint, ends[:, joint].max() + _DETOUR)
        space.setBounds(bounds)
        space.setLongestValidSegmentFraction(2 * PATH_STEP / space.getMaximumExtent())
        setup = geometric.SimpleSetup(space)
        setup.setStateValidityChecker(lambda state: checker.is_free(np.array(state[0:7])))
        start, goal = space.allocState(), space.allocState()
        start[0:7], goal[0:7] = ends.tolist()
        setup.setStartAndGoalStates(start, goal)
        setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
        setup.solve(self._settings.motion.planning_time / _SEARCHES)
        if not setup.haveExactSolutionPath():
            return None
        path, simplifier = setup.getSolutionPath(), setup.getPathSimplifier()
        simplifier.reduceVertices(path)
        simplifier.partialShortcutPath(path, 20)
        simplifier.smoothBSpline(path, 3)
        return np.array([state[0:7] for state in path.getStates()])


def _unreachable(position: Array) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.UNREACHABLE,
        f"The arm cannot reach {position.round(3).tolist()} within its joint limits; "
        "move the target closer to the middle of the counter.",
    )


def _no_plan(cause: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.NO_MOTION_PLAN, f"{cause}; clear the space there and try again.")
