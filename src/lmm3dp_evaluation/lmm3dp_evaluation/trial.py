"""One trial: build the world, give the instruction, and judge the settled scene."""

import io
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from threading import Event

import numpy as np
from PIL import Image

from lmm3dp_core.checkpoints import skills_lacked_by
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.scene import Scene
from lmm3dp_core.seeds import seed_for
from lmm3dp_core.settings import Settings
from lmm3dp_evaluation.rig import Networks, Rig
from lmm3dp_evaluation.verdict import TrialResult, failure_cause
from lmm3dp_perception.pipeline import FieldBuilder
from lmm3dp_perception.scene_reader import SceneReader
from lmm3dp_planner.factory import build_task_loop, choose_planner
from lmm3dp_planner.journal import Journal
from lmm3dp_planner.library import load_library
from lmm3dp_planner.task import TaskResult
from lmm3dp_policy.policy import Policy
from lmm3dp_sim.judge import SETTLING_TIME, true_scene, unmet
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

_scene_reader = cache(SceneReader.load)


@dataclass(frozen=True)
class Options:
    settings: Settings
    checkpoint: Path
    seed: int
    pictures: Path  # the folder for the last image of each failed trial
    page: Callable[[Path], str]  # of a failed trial's record
    planner: str = ""
    model: str = ""
    closed_loop: bool = True
    critic: bool = True
    reference: bool = False
    motion_planner: str = "builtin"


@dataclass(frozen=True)
class Trial:
    suite: str
    cell: str
    index: int
    scenario: Scenario
    options: Options


def run_trial(trial: Trial) -> TrialResult:
    scenario, options = trial.scenario, trial.options
    settings = options.settings
    networks = _networks(settings.model_dump_json(), options.checkpoint, options.reference)
    seed = seed_for("evaluation", options.seed, trial.cell, trial.index)
    name = f"{trial.suite}-{trial.cell}-{trial.index}"
    with closing(World(settings, scenario, seed)) as world, tempfile.TemporaryDirectory() as run:
        journal = Journal(Path(run))
        journal.begin(
            scenario.instruction,
            "" if scenario.skill else choose_planner(options.planner),
            seed=options.seed,
            scenario=scenario.model_dump(mode="json", exclude_defaults=True),
        )
        rig = Rig(
            settings,
            networks,
            world,
            scenario,
            np.random.default_rng(seed),
            options.motion_planner,
            journal,
        )
        task = _instruct(trial, world, rig, journal)
        world.step(SETTLING_TIME)
        scene = true_scene(world.true_state)
        steps = task.steps if task and scenario.plan_only else tuple(rig.attempts)
        problems = _problems(scenario, scene, steps, _outcome(task, rig))
        if world.arm.reflex:
            problems.insert(0, "a hard contact tripped the reflex")
        cause, picture = "", None
        if problems:
            cause = failure_cause(scenario, scene, rig.errors, task)
            picture = options.pictures / f"{name}.jpg"
            _save_picture(world, picture)
            journal.look(world.observe())
            verdict = f"The judge found that {'; '.join(problems)} ({cause})."
            journal.end("failed", task.error_code if task else ErrorCode.NONE, verdict)
            write_atomically(picture.with_suffix(".html"), options.page(Path(run)).encode())
    return TrialResult(
        index=trial.index,
        instruction=scenario.instruction,
        steps=steps,
        planner=task.planner if task else "",
        claimed_success=bool(task and task.success),
        problems=tuple(problems),
        cause=cause,
        errors=tuple(map(str, rig.errors)) + ((task.message,) if task and not task.success else ()),
        picture=str(picture or ""),
    )


@cache
def _networks(settings_json: str, checkpoint: Path, reference: bool) -> Networks:
    settings = Settings.model_validate_json(settings_json)
    fields = FieldBuilder(checkpoint, settings, reference=reference)
    return Networks(fields, Policy(checkpoint, settings.robot))


def _instruct(trial: Trial, world: World, rig: Rig, journal: Journal) -> TaskResult | None:
    scenario, options = trial.scenario, trial.options
    if scenario.skill:
        journal.note("skill", step=scenario.instruction)
        try:
            rig.run(scenario.instruction, Event())
        except Lmm3dpError as error:
            journal.note("skill_failed", error=error.code.name, message=error.message)
        return None
    loop = build_task_loop(
        world,
        rig,
        scene_reader=partial(_scene_reader, options.checkpoint),
        planner=options.planner,
        model=options.model,
        closed_loop=options.closed_loop,
        critic=options.critic,
        remember=False,
        lacked_skills=partial(skills_lacked_by, options.checkpoint),
    )
    return (loop.first_plan if scenario.plan_only else loop.run)(
        scenario.instruction, journal=journal
    )


def _outcome(task: TaskResult | None, rig: Rig) -> str:
    code = rig.errors[-1].code if rig.errors else ErrorCode.NONE
    return (task or TaskResult(code, "", tuple(rig.attempts), "")).outcome.value


def _problems(scenario: Scenario, scene: Scene, steps: tuple[str, ...], outcome: str) -> list[str]:
    if scenario.plan_only:
        try:
            scene = load_library().apply(scene, steps)
        except Lmm3dpError as error:
            return [error.message]
    return unmet(scenario.expect, scene, len(steps), outcome)


def _save_picture(world: World, path: Path) -> None:
    views = np.hstack([frame.color for frame in world.observe().frames.values()])
    buffer = io.BytesIO()
    Image.fromarray(views).save(buffer, "JPEG")
    write_atomically(path, buffer.getvalue())
