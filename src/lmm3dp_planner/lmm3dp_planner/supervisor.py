"""What a person can tell a task loop, from any thread, during a task or after it."""

import re

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_planner.confirmation import Decision
from lmm3dp_planner.experience import Corrected
from lmm3dp_planner.forms import normalised
from lmm3dp_planner.task_loop import TaskLoop

_DECISIONS = {"approve": Decision.APPROVE, "abort": Decision.ABORT}
# These must never be refused, nor wait for a model.
_HALT = re.compile(
    r"\W*((no|please)\W+)*(stop|halt|abort|cancel|freeze|wait)"
    r"(\W+(stop|it|that|now|please|moving|everything|the (arm|robot|task)))*\W*",
    re.IGNORECASE,
)


class Supervisor:
    def __init__(self, loop: TaskLoop) -> None:
        self._experience, self._confirmation = loop.experience, loop.confirmation
        self._library = loop.library

    def correct(self, words: str) -> Corrected:
        """A running task plans anew before its next step, and later tasks get the lesson.

        Words that the planner does not understand are refused, and change nothing.
        """
        if not self._experience:
            raise _bad("This loop keeps no memory, so it takes no corrections.")
        if (task := self._experience.running) and _HALT.fullmatch(words):
            task.cancel.set()
            return Corrected(None, "The task is cancelled. Nothing is stored.")
        corrected = self._experience.correct(words, self._library())
        if self._confirmation:
            self._confirmation.decide(Decision.CORRECT)
        return corrected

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
