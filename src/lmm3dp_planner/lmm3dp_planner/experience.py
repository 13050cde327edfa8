"""Lifelong learning: what a task takes from the memory, and what it leaves there."""

import logging
from threading import Event

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_planner.forms import normalised, printable
from lmm3dp_planner.memory import MAX_LESSON_LENGTH, Lesson, Memory, bearing_on, new_lesson
from lmm3dp_planner.proposals import Proposal, save_proposal
from lmm3dp_planner.task import Planner, Task

_log = logging.getLogger(__name__)


class Experience:
    """Corrections reach a running task through the memory, whichever process writes them."""

    def __init__(self, memory: Memory, planner: Planner) -> None:
        self._memory = memory
        self._planner = planner
        self._latest: Task | None = None
        self._newest_seen = 0

    def recall(self, task: Task) -> None:
        lessons = self._memory.lessons()
        task.lessons = bearing_on(task.instruction, lessons)
        self._latest = task
        self._newest_seen = lessons[-1].id if lessons else 0

    def take_corrections(self, task: Task) -> bool:
        """Give the task the corrections made since the last call, and tell if there were any."""
        new = [lesson for lesson in self._memory.lessons() if lesson.id > self._newest_seen]
        self._newest_seen = new[-1].id if new else self._newest_seen
        this_task = ("", normalised(printable(task.instruction)))
        said = [
            each.said
            for each in new
            if each.origin == "correction"
            and not each.imported
            and normalised(each.instruction) in this_task
        ]
        task.corrections += said
        return bool(said)

    def note(self, said: str, origin: str = "correction") -> Lesson:
        """Store words about the running or the latest task, just as they were said."""
        task = self._latest
        about = {"instruction": task.instruction, "steps": "; ".join(task.steps)} if task else {}
        return self._memory.add(new_lesson(said, origin=origin, **about))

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
                    self.summarise(self.note(said, "critique"), task.cancel)
        except Lmm3dpError as error:
            _log.warning("The task is done, but its lesson is not stored: %s", error)

    def propose(self, proposal: Proposal) -> None:
        try:
            save_proposal(proposal)
        except Lmm3dpError as error:
            _log.warning("The proposal is not stored: %s", error)
