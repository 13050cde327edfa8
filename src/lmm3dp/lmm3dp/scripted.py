"""Records the scripted demonstrator, through the same sensors and executor as the policy uses."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np

from lmm3dp.seeds import seed_for
from lmm3dp.wiring import direct_executor
from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.parallel import parallel_map
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_learning.demonstration import Demonstration, Step, save_demonstration
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_sim.catalogue import kitchens
from lmm3dp_sim.demonstrator import demonstrate
from lmm3dp_sim.judge import SETTLING_TIME, true_scene, unmet
from lmm3dp_sim.tasks import Task, demonstrated_tasks, demonstration_scenario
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
    if only and only.lower() not in kitchens():
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION, f"That is an {unknown_name('kitchen', only, kitchens())}"
        )
    jobs = [
        _Job(
            settings,
            task,
            index,
            root / kitchen / task.instruction.replace(" ", "_") / f"{index:03}",
        )
        for kitchen in ([only.lower()] if only else kitchens())
        for task in demonstrated_tasks(kitchen)
        for index in range(count)
    ]
    parallel_map(_record, [job for job in jobs if not job.folder.exists()], "Recording")
    return [job.folder for job in jobs]


def show_task(settings: Settings, task: Task, index: int, take: int = 0) -> Demonstration:
    """One take. Raises if the arm fails or the judge is not satisfied."""
    seed = seed_for("demonstration", task.kitchen, task.instruction, index, take)
    scenario = demonstration_scenario(task, index, np.random.default_rng(seed))
    with closing(World(settings, scenario, seed)) as world:
        executor, robot, steps = direct_executor(settings, world), RobotModel(), []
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
