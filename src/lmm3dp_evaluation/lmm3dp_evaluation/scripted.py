"""Records the scripted demonstrator, through the same sensors and executor as the policy uses."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.parallel import parallel_map
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.seeds import seed_for
from lmm3dp_core.settings import Settings
from lmm3dp_evaluation.wiring import direct_executor
from lmm3dp_learning.demonstration import Demonstration, Step, save_demonstration
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_sim.catalogue import FIRST_KITCHEN, kitchens
from lmm3dp_sim.demonstrator import demonstrate
from lmm3dp_sim.judge import SETTLING_TIME, true_scene, unmet
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.tasks import Task, demonstrated_tasks, demonstration_scenario, scripted_tasks
from lmm3dp_sim.world import World

# As a person would, the demonstrator throws a botched take away and tries in a new layout.
_TAKES = 5


@dataclass(frozen=True)
class _Job:
    settings: Settings
    task: Task
    index: int
    folder: Path


def record_scripted(
    settings: Settings, count: int, root: Path, only: str | None = None
) -> list[Path]:
    """The folders of `count` demonstrations a task, in the kitchen `only` or in all.

    Those already under `root` are kept.
    """
    jobs = [
        _Job(
            settings,
            task,
            index,
            root / kitchen / task.instruction.replace(" ", "_") / f"{index:03}",
        )
        for kitchen in ([_known(only)] if only else kitchens())
        for task in demonstrated_tasks(kitchen)
        for index in range(count)
    ]
    return _record_missing(jobs)


def record_task(settings: Settings, task: Task, count: int, root: Path) -> list[Path]:
    """The same for one task, in folders right under `root`."""
    name = f"{task.kitchen}-{task.instruction.replace(' ', '_')}"
    return _record_missing([_Job(settings, task, n, root / f"{name}-{n:03}") for n in range(count)])


def find_task(instruction: str, kitchen: str) -> Task:
    tasks = {task.instruction: task for task in scripted_tasks(_known(kitchen or FIRST_KITCHEN))}
    if instruction not in tasks:
        problem = unknown_name("sentence", instruction, tasks)
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"To the demonstrator that is an {problem}")
    return tasks[instruction]


def show_task(settings: Settings, task: Task, index: int, take: int = 0) -> Demonstration:
    """One take. Raises if the arm fails or the judge is not satisfied."""
    seed = seed_for("demonstration", task.kitchen, task.instruction, index, take)
    scenario = demonstration_scenario(task, index, np.random.default_rng(seed))
    return show_scene(settings, task, scenario, seed)


def show_scene(
    settings: Settings, task: Task, scenario: Scenario, seed: int | tuple[int, ...]
) -> Demonstration:
    with closing(World(settings, scenario, seed)) as world:
        executor, robot, steps = direct_executor(settings, world), RobotModel(settings.robot), []
        for keyframe in demonstrate(world.true_state, task.verb, task.target):
            observation = world.observe()
            steps.append(Step(observation, keyframe))
            cloud = build_cloud(observation, settings.workspace, robot)
            executor.move_to_keyframe(keyframe, cloud.points, Event())
        executor.go_home(build_cloud(world.observe(), settings.workspace, robot).points, Event())
        world.step(SETTLING_TIME)
        if problems := unmet(scenario.expect, true_scene(world.true_state)):
            raise Lmm3dpError(ErrorCode.NO_PROGRESS, "; ".join(problems))
    return Demonstration(task.instruction, tuple(steps))


def _known(kitchen: str) -> str:
    if kitchen.lower() not in kitchens():
        problem = unknown_name("kitchen", kitchen, kitchens())
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"That is an {problem}")
    return kitchen.lower()


def _record_missing(jobs: list[_Job]) -> list[Path]:
    parallel_map(_record, [job for job in jobs if not job.folder.exists()], "Recording")
    return [job.folder for job in jobs]


def _record(job: _Job) -> None:
    for take in range(_TAKES):
        try:
            demonstration = show_task(job.settings, job.task, job.index, take)
        except Lmm3dpError as error:
            if take == _TAKES - 1:
                cause = f"{job.task.instruction!r} failed {_TAKES} times. {error.message}"
                raise Lmm3dpError(error.code, cause) from error
        else:
            save_demonstration(demonstration, job.folder)
            return
