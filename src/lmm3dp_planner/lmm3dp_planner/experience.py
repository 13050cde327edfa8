"""Lifelong learning: what a task takes from the memory, and what it leaves there."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Event, Lock

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.forms import normalised, printable
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.memory import MAX_LESSON_LENGTH, Lesson, Memory, bearing_on, new_lesson
from lmm3dp_planner.proposals import Proposal, save_proposal
from lmm3dp_planner.task import Planner, Task

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corrected:
    lesson: Lesson | None  # as it is stored
    effect: str


class Experience:
    """Corrections reach a running task through the memory, whichever process writes them."""

    def __init__(self, memory: Memory, planner: Planner) -> None:
        self._memory = memory
        self._planner = planner
        self._latest: Task | None = None
        self.running: Task | None = None
        self._newest_seen = 0
        self._hearing = Lock()  # no step begins while a correction is considered

    @contextmanager
    def opening(self, task: Task) -> Iterator[None]:
        """Give the task its lessons. It runs once the planner has taken it on, in this block."""
        with self._nothing_being_heard(task):
            lessons = self._memory.lessons()
            task.lessons = bearing_on(task.instruction, lessons)
            task.journal.note("lessons", texts=[lesson.text for lesson in task.lessons])
            self._latest, self._newest_seen = task, lessons[-1].id if lessons else 0
            yield
            self.running = task

    def take_corrections(self, task: Task) -> bool:
        """Give the task the corrections made since the last call, and tell if there were any."""
        with self._nothing_being_heard(task):
            self._newest_seen, said = self._waiting_for(task)
            task.corrections += said
        return bool(said)

    def correct(self, said: str, library: SkillLibrary) -> Corrected:
        """Store words about the running or the latest task, unless the planner refuses them."""
        lesson = self._lesson(said, "correction")
        with self._hearing:
            task = supposed = self.running
            if task:
                waiting = self._waiting_for(task)[1]
                supposed = replace(task, corrections=[*task.corrections, *waiting, lesson.said])
            try:
                reading = self._planner.consider(lesson, library, supposed)
            except Lmm3dpError as error:
                going = ", and the task goes on: stop it if it must not" if task else ""
                refusal = f"{error.message} Nothing is stored{going}."
                raise Lmm3dpError(ErrorCode.NOT_UNDERSTOOD, refusal) from error
            lesson = self._memory.add(lesson.model_copy(update={"text": reading.lesson}))
        now = "The task takes it up before its next step."
        if not task or task is not self.running:
            now = "No task is running, so it can bear on later ones only."
        return Corrected(lesson, " ".join([now, *reading.caveats]))

    @contextmanager
    def _nothing_being_heard(self, task: Task) -> Iterator[None]:
        while not self._hearing.acquire(timeout=0.05):  # the model's time-outs bound this
            raise_if_cancelled(task.cancel)
        try:
            yield
        finally:
            self._hearing.release()

    def _waiting_for(self, task: Task) -> tuple[int, list[str]]:
        """The newest lesson's id, and the corrections that the task has not taken."""
        new = [lesson for lesson in self._memory.lessons() if lesson.id > self._newest_seen]
        this_task = ("", normalised(printable(task.instruction)))
        return new[-1].id if new else self._newest_seen, [
            each.said
            for each in new
            if each.origin == "correction"
            and not each.imported
            and normalised(each.instruction) in this_task
        ]

    def _lesson(self, said: str, origin: str) -> Lesson:
        """Words about the running or the latest task, just as they were said."""
        task = self._latest
        about = {"instruction": task.instruction, "steps": "; ".join(task.steps)} if task else {}
        return new_lesson(said, origin=origin, **about)

    def summarise(self, lesson: Lesson, cancel: Event) -> Lesson:
        """Have the planner reword a stored lesson. If it cannot, the first words stay."""
        try:
            text = self._planner.summarise(lesson, cancel) or lesson.text
            self._memory.edit(lesson.id, text)
        except Lmm3dpError as error:
            _log.warning("Lesson %d is kept word for word: %s", lesson.id, error)
            return lesson
        return lesson.model_copy(update={"text": text})

    def learn(self, task: Task) -> None:
        """Keep the critiques that changed the plan of a task that then succeeded."""
        try:
            known = {(lesson.instruction, lesson.said) for lesson in self._memory.lessons()}
            for critique in {critique.step: critique for critique in task.heeded}.values():
                said = f"'{critique.step}' was wrong: {critique.reason}"[:MAX_LESSON_LENGTH].strip()
                if (task.instruction, said) not in known:
                    task.announce("learning")
                    self.summarise(self._memory.add(self._lesson(said, "critique")), task.cancel)
        except Lmm3dpError as error:
            _log.warning("The task is done, but its lesson is not stored: %s", error)

    def propose(self, proposal: Proposal) -> None:
        try:
            save_proposal(proposal)
        except Lmm3dpError as error:
            _log.warning("The proposal is not stored: %s", error)
