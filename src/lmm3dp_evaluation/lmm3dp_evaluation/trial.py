"""One trial: reset the world, give the instruction, and ask the judge."""

import io
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from threading import Event

import numpy as np
from PIL import Image

from lmm3dp_core.checkpoints import skills_lacked_by
from lmm3dp_core.environment import Draw, Task
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.observation import Observation
from lmm3dp_core.settings import Settings
from lmm3dp_evaluation.rig import Networks, Rig
from lmm3dp_evaluation.verdict import TrialResult, failure_cause
from lmm3dp_perception.pipeline import FieldBuilder
from lmm3dp_planner.factory import build_task_loop, choose_planner
from lmm3dp_planner.journal import Journal
from lmm3dp_planner.offline.readers import load_scene_reader
from lmm3dp_planner.task import TaskResult
from lmm3dp_policy.policy import Policy


@dataclass(frozen=True)
class Options:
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
    task: Task
    draw: Draw
    settings: Settings
    checkpoint: Path
    options: Options


def run_trial(trial: Trial) -> TrialResult:
    """A simulator in another process may die or hang. That fails the trial, and no other."""
    try:
        return _run(trial)
    except Lmm3dpError as error:
        if error.code not in (ErrorCode.NODE_UNAVAILABLE, ErrorCode.TIMEOUT):
            raise
        return TrialResult(
            index=trial.draw.index,
            instruction=trial.task.instruction,
            steps=(),
            planner="",
            claimed_success=False,
            problems=(error.message,),
            cause="simulator lost",
            errors=(str(error),),
            picture="",
        )


def _run(trial: Trial) -> TrialResult:
    task, draw, settings, options = trial.task, trial.draw, trial.settings, trial.options
    networks = _networks(settings.model_dump_json(), trial.checkpoint, options.reference)
    episode = task.environment.reset(settings, task, draw, options.motion_planner)
    with closing(episode), tempfile.TemporaryDirectory() as run:
        journal = Journal(Path(run))
        journal.begin(
            task.instruction,
            "" if task.skill else choose_planner(options.planner),
            seed=draw.seed,
            scenario=episode.describe(),
        )
        rig = Rig(settings, networks, episode, journal)
        ended = _instruct(trial, rig, journal)
        steps = ended.steps if ended and task.plan_only else tuple(rig.attempts)
        verdict = episode.verdict(steps, _outcome(ended, rig))
        cause, picture = "", None
        if verdict.problems:
            cause, last = failure_cause(verdict, rig.errors, ended), rig.sensors.observe()
            picture = options.pictures / f"{trial.suite}-{draw.cell}-{draw.index}.jpg"
            _save_picture(last, picture)
            journal.look(last)
            found = f"The judge found that {'; '.join(verdict.problems)} ({cause})."
            journal.end("failed", ended.error_code if ended else ErrorCode.NONE, found)
            write_atomically(picture.with_suffix(".html"), options.page(Path(run)).encode())
    said = (ended.message,) if ended and not ended.success else ()
    return TrialResult(
        index=draw.index,
        instruction=task.instruction,
        steps=steps,
        planner=ended.planner if ended else "",
        claimed_success=bool(ended and ended.success),
        problems=verdict.problems,
        cause=cause,
        errors=tuple(map(str, rig.errors)) + said,
        picture=str(picture or ""),
        marks=dict(verdict.marks),
    )


@lru_cache(maxsize=2)  # each holds both encoders
def _networks(settings_json: str, checkpoint: Path, reference: bool) -> Networks:
    settings = Settings.model_validate_json(settings_json)
    fields = FieldBuilder(checkpoint, settings, reference=reference)
    return Networks(fields, Policy(checkpoint, settings.robot))


def _instruct(trial: Trial, rig: Rig, journal: Journal) -> TaskResult | None:
    task, options = trial.task, trial.options
    if task.skill:
        journal.note("skill", step=task.instruction)
        try:
            rig.run(task.instruction, Event())
        except Lmm3dpError as error:
            journal.note("skill_failed", error=error.code.name, message=error.message)
        return None
    loop = build_task_loop(
        rig.sensors,
        rig,
        scene_reader=partial(
            load_scene_reader, trial.checkpoint, trial.settings, task.environment.name
        ),
        planner=options.planner,
        model=options.model,
        kitchen=task.environment.name,
        closed_loop=options.closed_loop,
        critic=options.critic,
        remember=False,
        lacked_skills=partial(skills_lacked_by, trial.checkpoint),
    )
    return (loop.first_plan if task.plan_only else loop.run)(task.instruction, journal=journal)


def _outcome(task: TaskResult | None, rig: Rig) -> str:
    code = rig.errors[-1].code if rig.errors else ErrorCode.NONE
    return (task or TaskResult(code, "", tuple(rig.attempts), "")).outcome.value


def _save_picture(observation: Observation, path: Path) -> None:
    views = [frame.color for frame in observation.frames.values()]
    height = max(map(len, views))
    row = np.hstack([np.pad(view, ((0, height - len(view)), (0, 0), (0, 0))) for view in views])
    buffer = io.BytesIO()
    Image.fromarray(row).save(buffer, "JPEG")
    write_atomically(path, buffer.getvalue())
