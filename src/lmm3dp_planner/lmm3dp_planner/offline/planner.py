"""The offline planner: it takes an instruction's clauses in order, and searches for each."""

from collections.abc import Sequence
from threading import Event

from lmm3dp_core.observation import Observation
from lmm3dp_planner.memory import Lesson
from lmm3dp_planner.offline.agenda import Agenda
from lmm3dp_planner.offline.belief import Belief
from lmm3dp_planner.task import Critique, Plan, Task


class OfflinePlanner:
    name = "offline"

    def __init__(self, belief: Belief) -> None:
        self._belief = belief

    def begin(self, task: Task) -> None:
        self._belief.follow(task)
        self._agenda = Agenda(task)

    def plan(self, task: Task, observation: Observation, critiques: Sequence[Critique]) -> Plan:
        return self._agenda.plan(self._belief.look(observation))

    def summarise(self, lesson: Lesson, cancel: Event) -> str:
        return lesson.text
