"""Where the arm can go: over the counter, and through the demonstrator's keyframes."""

from collections.abc import Iterator
from contextlib import closing

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import HALF_TURN, HAND_DOWN, Array, Pose
from lmm3dp_core.kitchen_folder import MODEL_FILE, SETTINGS_FILE
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_core.settings import Settings
from lmm3dp_evaluation.kitchen_check.finding import Finding
from lmm3dp_evaluation.kitchen_check.views import is_in_view
from lmm3dp_executor.inverse_kinematics import InverseKinematics
from lmm3dp_sim.demonstrator import demonstrate
from lmm3dp_sim.grasps import APPROACH, WIDEST
from lmm3dp_sim.judge import place_of
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.state import TrueState
from lmm3dp_sim.surfaces import solid_geoms
from lmm3dp_sim.tasks import Task, demonstration_scenario
from lmm3dp_sim.world import World

LAYOUTS = 5
_GRID = np.mgrid[0:1:5j, 0:1:5j].reshape(2, -1).T
_LEVEL_WITH = 0.01


class Reach:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._kinematics = settings, InverseKinematics(settings.robot)

    def check_counter(self, state: TrueState) -> Iterator[Finding]:
        area = state.kitchen.counter
        points = state.on_counter(area.low + _GRID * np.subtract(area.high, area.low))
        if not any(_is_on_a_solid(state, point) for point in points):
            problem = f"in {MODEL_FILE}, no solid is level with the bottom of place/{COUNTER} there"
            yield Finding("FAIL", COUNTER, f"objects would fall: {problem}; lengths are in metres")
        above = points + [0, 0, APPROACH]
        reached = np.array([self._reaches_from_above(point) for point in above])
        if not reached.any():
            yield Finding(
                "FAIL", COUNTER, "it is out of reach; keep it 0.3 to 0.75 m from the base"
            )
        elif not self._settings.workspace.contains(np.r_[points[reached], above[reached]]).all():
            problem = f"some of it is outside the `workspace`; widen that in {SETTINGS_FILE}"
            yield Finding("FAIL", COUNTER, problem)
        elif not reached.all():
            yield Finding("note", COUNTER, f"{1 - reached.mean():.0%} of it is out of reach")
        else:
            yield Finding("ok", COUNTER, "all of it is in reach")

    def check_task(self, task: Task, quick: bool) -> Finding:
        """In several layouts. Recording tries again after a bad one, so a few may be bad."""
        problems = []
        for index in range(LAYOUTS):
            if problem := self._problem_with(task, index):
                problems.append(problem)
            elif quick:
                return Finding("ok", task.name, "in reach and in view")
        if not problems:
            return Finding("ok", task.name, f"in reach and in view in {LAYOUTS} layouts")
        text = f"in {len(problems)} of {LAYOUTS} layouts, {problems[0]}"
        return Finding("FAIL" if len(problems) > LAYOUTS / 2 else "note", task.name, text)

    def _problem_with(self, task: Task, index: int) -> str | None:
        scenario = demonstration_scenario(task, index, np.random.default_rng(index))
        try:
            with closing(World(self._settings, scenario, index)) as world:
                keyframes = list(demonstrate(world.true_state, task.verb, task.target))
                if problem := self._problem_with_path(keyframes, task.target):
                    return problem
                if is_in_view(world, self._settings.workspace, task.target, task.verb == "place"):
                    return None
        except Lmm3dpError as error:
            return error.message[0].lower() + error.message[1:].rstrip(".")
        return f"the {task.target} is out of view of every camera; move one, or add one"

    def _problem_with_path(self, keyframes: list[Keyframe], target: str) -> str | None:
        settings, poses = self._settings, [keyframe.pose for keyframe in keyframes]
        if len(poses) > settings.max_keyframes:
            return (
                f"it takes {len(poses)} keyframes, and `max_keyframes` is "
                f"{settings.max_keyframes}; raise that in {SETTINGS_FILE}"
            )
        for pose in poses:
            if not self._reaches(pose):
                return f"the {target} is out of reach: the hand cannot be at {_spoken(pose)}"
        for pose in poses:
            if not settings.workspace.contains(pose.position):
                where = "outside the `workspace`"
            elif any(box.contains(pose.position) for box in settings.fixed_geometry):
                where = "inside the `fixed_geometry`"
            else:
                continue
            return f"the hand goes to {_spoken(pose)}, {where}; mend that in {SETTINGS_FILE}"
        return None

    def _reaches_from_above(self, point: Array) -> bool:
        bearing, facing = np.arctan2(point[1], point[0]), np.array(self._settings.robot.home)
        facing[0] = bearing
        pose = Pose(point, Rotation.from_euler("z", bearing + np.pi / 2) * HAND_DOWN)
        return self._kinematics.solve(pose, facing) is not None

    def _reaches(self, pose: Pose) -> bool:
        for rotation in (pose.rotation, pose.rotation * HALF_TURN):
            try:
                home = np.array(self._settings.robot.home)
                self._kinematics.reach(Pose(pose.position, rotation), home)
            except Lmm3dpError:
                continue
            return True
        return False


def check_home(state: TrueState) -> Iterator[Finding]:
    """The base may stand in the worktop, since neither moves."""
    model = state.model
    roots = model.body_rootid[model.geom_bodyid[state.data.contact.geom]]
    if ((roots == model.body("panda_hand").rootid).sum(axis=1) == 1).any():
        yield Finding("FAIL", "arm", "at `robot.home` it touches the furniture; move one of them")


def check_hold(settings: Settings, kitchen: str, name: str) -> Iterator[Finding]:
    """By physics: the demonstrator finds a pinch on a corner of things that it cannot lift."""
    scenario = Scenario(kitchen=kitchen, objects={name: GRIPPER})
    for seed in range(LAYOUTS):
        with closing(World(settings, scenario, seed, exact=False)) as world:
            if place_of(world.true_state, name) == GRIPPER:
                return
    yield Finding(
        "FAIL",
        name,
        f"it slips out: it is too wide for the hand, which spans {100 * WIDEST:.1f} cm, or too "
        "heavy; check its `scale` and `mass`, or leave it out",
    )


def _is_on_a_solid(state: TrueState, point: Array) -> bool:
    model, data = state.model, state.data
    start, down = point + [0, 0, _LEVEL_WITH], np.array([0.0, 0, -1])
    for geom in np.flatnonzero(solid_geoms(model)):
        if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
            drop = mujoco.mj_rayMesh(model, data, geom, start, down)
        else:
            shape = data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom]
            drop = mujoco.mju_rayGeom(*shape, start, down, model.geom_type[geom])
        if 0 <= drop <= 2 * _LEVEL_WITH:
            return True
    return False


def _spoken(pose: Pose) -> str:
    return str(pose.position.round(2).tolist())
