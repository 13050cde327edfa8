"""Turns a stroke into a joint trajectory, and checks all of it before the arm moves."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_core.stroke import MAX_SECONDS, Stroke
from lmm3dp_executor.collision import NO_OBSTACLES, CollisionChecker
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_executor.motion_planner import METRES_PER_RADIAN
from lmm3dp_executor.obstacles import Obstacles, held_points, is_usable
from lmm3dp_executor.timing import time_path

_STEP_TIME, _SHORTEST_STEP, _MAX_JOINT_JUMP = 0.1, 0.015, 0.3
_SWIVELS = np.radians([-25, 25, -50, 50])  # any further, a pour would miss its bowl
_PRESSING_SWIVELS = np.radians([-45, 45, -90, 90])
_CURED_BY_SWIVEL = (ErrorCode.UNREACHABLE, ErrorCode.NO_MOTION_PLAN)
_NUMB = 0.022  # of `dexterity`; an estimate, as Franka does not publish where its force ends
_NEARER = "move the target closer to the middle of the counter"
_PRESS_SHARE = 0.6  # of `contact_stop_force`; friction takes the rest
_TOOL = 0.08  # from the fingertips: what touches the grip within this is the tool, no obstacle
RISE = 0.02  # how far a pressing hand may leave the shown path, out of the surface
_DEPTHS = (0.03, 0.02, 0.01, 0.0)  # and into it: the first that keeps clear of `fixed_geometry`


@dataclass(frozen=True, eq=False)
class StrokePlan:
    stroke: Stroke  # turned as it is to be followed
    trajectory: Trajectory
    inward: Array  # (n, 7) for each of its points, radians to a metre into the surface
    deepest: float  # metres


class StrokePlanner:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._robot = settings, RobotModel(settings.robot)
        self._ik = InverseKinematics(settings.robot)

    def plan(self, start: RobotState, stroke: Stroke, end: Pose, cloud: Array) -> StrokePlan:
        """From where the hand is. Raises, naming the second, unless all of it can be done."""
        hand = self._robot.tcp_pose(start.joints)
        stroke = stroke.facing(hand.rotation, end.position - hand.position)
        try:
            return self._plan(start, self._paced(stroke), cloud)
        except Lmm3dpError as error:
            if error.code in _CURED_BY_SWIVEL and stroke.is_on_the_spot:
                for angle in _PRESSING_SWIVELS if stroke.press else _SWIVELS:
                    with suppress(Lmm3dpError):
                        return self._plan(start, self._paced(stroke.swivelled(angle)), cloud)
            raise

    def _plan(self, start: RobotState, stroke: Stroke, cloud: Array) -> StrokePlan:
        self._check_press(stroke.press)
        if not self._settings.robot.wrench_topic:
            stroke = replace(stroke, sheds=0)
        poses = stroke.poses(self._robot.tcp_pose(start.joints))
        self._check_workspace(stroke.times, poses)
        times, path = self._joint_path(start.joints, stroke)
        self._check_feeling(times, path)
        self._check_collisions(start, times, path, cloud)
        trajectory = time_path(np.array(path), self._settings, np.gradient(times) * (len(path) - 1))
        _check_duration(trajectory.times[-1])
        if not stroke.press:
            return StrokePlan(stroke, trajectory, np.zeros_like(trajectory.positions), 0)
        inward = self._inward(trajectory, stroke.normal)
        return StrokePlan(stroke, trajectory, inward, self._deepest(start, trajectory, inward))

    def _paced(self, stroke: Stroke) -> Stroke:
        """Evenly sampled in time, and slowed wherever it was shown faster than `contact_speed`."""
        shifts = np.linalg.norm(np.diff(stroke.positions, axis=0), axis=1)
        turns = (stroke.rotations[:-1].inv() * stroke.rotations[1:]).magnitude()
        least = np.maximum(shifts, METRES_PER_RADIAN * turns) / self._settings.motion.contact_speed
        times = np.append(0, np.maximum(np.diff(stroke.times), least).cumsum())
        _check_duration(times[-1])
        even = np.linspace(0, times[-1], int(times[-1] / _STEP_TIME) + 2)
        return replace(stroke, times=times).at(even)

    def _check_press(self, press: float) -> None:
        most = _PRESS_SHARE * self._settings.motion.contact_stop_force
        if press and not self._settings.robot.wrench_topic:
            problem = "and the arm reports no force; set `wrench_topic`"
        elif press > most:
            problem = (
                f"and `contact_stop_force` leaves room for {most:.1f} N; "
                "raise that, or show it more lightly"
            )
        else:
            return
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION, f"The stroke presses with {press:.1f} N, {problem}."
        )

    def _check_workspace(self, times: Array, poses: list[Pose]) -> None:
        for time, pose in zip(times, poses, strict=True):
            if not self._settings.workspace.contains(pose.position):
                where = pose.position.round(3).tolist()
                raise _refused(
                    ErrorCode.OUTSIDE_WORKSPACE,
                    f"leave the workspace at {where}",
                    time,
                    "move the target, or widen `workspace`",
                )

    def _joint_path(self, start: Array, stroke: Stroke) -> tuple[Array, list[Array]]:
        """With shorter steps where the wrist swings fast. A flip of the posture stays a jump."""
        hand = self._robot.tcp_pose(start)
        times, path, ahead = [0.0], [start], list(stroke.times[:0:-1])
        while ahead:
            pose = stroke.at(np.array([0, ahead[-1]])).poses(hand)[-1]
            if (joints := self._nearby_solution(pose, path[-1])) is not None:
                times.append(ahead.pop())
                path.append(joints)
            elif ahead[-1] - times[-1] > _SHORTEST_STEP:
                ahead.append((times[-1] + ahead[-1]) / 2)
            else:
                raise _out_of_reach(ahead[-1])
        return np.array(times), path

    def _nearby_solution(self, pose: Pose, before: Array) -> Array | None:
        joints = self._ik.solve(pose, before)
        if joints is None or np.abs(joints - before).max() > _MAX_JOINT_JUMP:
            return None
        return joints

    def _check_feeling(self, times: Array, path: list[Array]) -> None:
        """Or the force guard would stop it midway, perhaps with a cup tilted."""
        if not self._settings.robot.wrench_topic:
            return
        for time, joints in zip(times, path, strict=True):
            if self._robot.dexterity(joints) < _NUMB:
                what = "come near a singularity, where the arm feels no force,"
                raise _refused(ErrorCode.UNREACHABLE, what, time, _NEARER)

    def _check_collisions(
        self, start: RobotState, times: Array, path: list[Array], cloud: Array
    ) -> None:
        """The fingers and their tool are there to touch things. The force guard watches them."""
        if not is_usable(cloud):
            raise Lmm3dpError(
                ErrorCode.EMPTY_CLOUD, "A stroke needs an observed cloud; check the cameras."
            )
        hand = self._robot.tcp_pose(start.joints)
        near = np.linalg.norm(cloud - hand.position, axis=1) < _TOOL
        tool = held_points(cloud, hand) & near if start.holding else np.zeros_like(near)
        obstacles = Obstacles(cloud[~tool], NO_OBSTACLES.held)
        checker = CollisionChecker(self._settings, self._robot, start, obstacles, fingers=False)
        for time, joints in zip(times[1:], path[1:], strict=True):
            if not checker.is_free(joints):
                what = "bring the arm against something"
                raise _refused(ErrorCode.NO_MOTION_PLAN, what, time, "clear the space there")

    def _inward(self, trajectory: Trajectory, normal: Array) -> Array:
        """Measured outwards, which shows too that the hand can rise."""
        raised = []
        for time, joints in zip(trajectory.times, trajectory.positions, strict=True):
            above = self._robot.tcp_pose(joints).translated(RISE * normal)
            if (solution := self._nearby_solution(above, joints)) is None:
                raise _out_of_reach(time)
            raised.append(solution)
        return np.asarray((trajectory.positions - raised) / RISE)

    def _deepest(self, start: RobotState, trajectory: Trajectory, inward: Array) -> float:
        checker = CollisionChecker(self._settings, self._robot, start, NO_OBSTACLES)

        def is_free(depth: float) -> bool:
            return all(map(checker.is_free, (trajectory.positions + depth * inward)[::4]))

        return next(filter(is_free, _DEPTHS), 0.0)


def _check_duration(seconds: float) -> None:
    if seconds > MAX_SECONDS:
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            f"The stroke would take {seconds:.0f} s, and may take {MAX_SECONDS}, so it was not "
            "begun; show a shorter one, or raise `contact_speed` and `speed_scale`.",
        )


def _out_of_reach(time: float) -> Lmm3dpError:
    return _refused(ErrorCode.UNREACHABLE, "leave the arm's joint limits", time, _NEARER)


def _refused(code: ErrorCode, what: str, time: float, advice: str) -> Lmm3dpError:
    return Lmm3dpError(
        code, f"The stroke would {what} after {time:.1f} s, so it was not begun; {advice}."
    )
