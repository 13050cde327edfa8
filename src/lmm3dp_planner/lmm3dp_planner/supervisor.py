"""What a person can tell a task loop, from any thread, during a task or after it."""

from threading import Event

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_planner.confirmation import Decision
from lmm3dp_planner.forms import normalised
from lmm3dp_planner.memory import Lesson
from lmm3dp_planner.task_loop import TaskLoop

_DECISIONS = {"approve": Decision.APPROVE, "abort": Decision.ABORT}


class Supervisor:
    def __init__(self, loop: TaskLoop) -> None:
        self._experience, self._confirmation = loop.experience, loop.confirmation

    def correct(self, words: str) -> Lesson:
        """A running task plans anew before its next step, and later tasks get the lesson."""
        if not self._experience:
            raise _bad("This loop keeps no memory, so it takes no corrections.")
        lesson = self._experience.note(words)
        if self._confirmation:
            self._confirmation.decide(Decision.CORRECT)
        return self._experience.summarise(lesson, Event())

    def confirm(self, decision: str, step: str = "") -> str:
        """Approve or abort the held step, and name it. With `step`, only if it is that one."""
        if normalised(decision) not in _DECISIONS:
            raise _bad(unknown_name("decision", decision, _DECISIONS))
        if not self._confirmation:
            raise _bad("No step is ever held. Start the graph with confirm:=true.")
        if held := self._confirmation.decide(_DECISIONS[normalised(decision)], normalised(step)):
            return held
        raise _bad(f"The task is not waiting for a decision on {step or 'any step'}.")


def _bad(problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CONFIGURATION, problem)
