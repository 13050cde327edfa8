"""The built-in motion planner: mink for the goal, OMPL for the path, toppra for its timing."""

import numpy as np
from ompl import base, geometric, util
from scipy.spatial.transform import Rotation, Slerp

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_executor.collision import NO_OBSTACLES, PATH_STEP, CollisionChecker, densify
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_executor.motion_planner import DETOUR, METRES_PER_RADIAN, no_plan, unreachable
from lmm3dp_executor.obstacles import Obstacles
from lmm3dp_executor.timing import time_path

_LINE_STEP, _LINE_TURN, _MAX_JOINT_JUMP = 0.01, 0.05, 0.3
_SEARCHES = 3


class BuiltinPlanner:
    def __init__(self, settings: Settings) -> None:
        util.noOutputHandler()
        self._settings, self._robot = settings, RobotModel(settings.robot)
        self._ik = InverseKinematics(settings.robot)

    def plan_free(self, start: RobotState, goal: Pose | Array, obstacles: Obstacles) -> Trajectory:
        checker = CollisionChecker(self._settings, self._robot, start, obstacles)
        postures = self._ik.postures(goal, start.joints) if isinstance(goal, Pose) else [goal]
        if (joints := next(filter(checker.is_free, postures), None)) is None:
            raise no_plan("The arm would touch something at the goal")
        direct = np.array([start.joints, joints])
        if checker.is_path_free(direct):
            return time_path(densify(direct), self._settings)
        for attempt in range(_SEARCHES):
            path = self._search(direct, checker, seed=attempt + 1)
            # OMPL's smoothing may cut a corner that it has not checked.
            if path is not None and checker.is_path_free(path):
                return time_path(densify(path), self._settings)
        raise no_plan("No path leads around the obstacles")

    def plan_straight(self, start: RobotState, goal: Pose) -> Trajectory:
        origin = self._robot.tcp_pose(start.joints)
        length, turn = origin.distance_to(goal), origin.angle_to(goal)
        rotation_at = Slerp([0, 1], Rotation.concatenate([origin.rotation, goal.rotation]))
        path = [start.joints]
        for share in np.linspace(0, 1, int(max(length / _LINE_STEP, turn / _LINE_TURN)) + 2)[1:]:
            position = origin.position + share * (goal.position - origin.position)
            joints = self._ik.solve(Pose(position, rotation_at(share)), path[-1])
            if joints is None or np.abs(joints - path[-1]).max() > _MAX_JOINT_JUMP:
                raise unreachable(position)
            path.append(joints)
        checker = CollisionChecker(self._settings, self._robot, start, NO_OBSTACLES)
        if not all(map(checker.is_free, path[1:])):
            raise no_plan("The straight move would hit fixed geometry or the arm itself")
        duration = max(length, turn * METRES_PER_RADIAN) / self._settings.motion.contact_speed
        return time_path(np.array(path), self._settings, duration)

    def _search(self, ends: Array, checker: CollisionChecker, seed: int) -> Array | None:
        util.RNG.setSeed(seed)
        space, bounds = base.RealVectorStateSpace(7), base.RealVectorBounds(7)
        for joint in range(7):
            bounds.setLow(joint, ends[:, joint].min() - DETOUR)
            bounds.setHigh(joint, ends[:, joint].max() + DETOUR)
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
