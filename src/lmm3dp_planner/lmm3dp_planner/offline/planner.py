"""The offline planner: it takes an instruction's clauses in order, and searches for each."""

from collections.abc import Sequence
from threading import Event, Lock

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.observation import Observation
from lmm3dp_core.scene import Scene
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.memory import Lesson
from lmm3dp_planner.offline.agenda import Agenda
from lmm3dp_planner.offline.belief import Belief
from lmm3dp_planner.offline.corrections import standing_rule
from lmm3dp_planner.task import Critique, Plan, Reading, Task


class OfflinePlanner:
    name = "offline"

    def __init__(self, belief: Belief) -> None:
        self._belief = belief
        self._lock = Lock()  # a correction is considered on another thread
        self._scene: Scene | None = None  # of the task's latest plan

    def begin(self, task: Task) -> None:
        self._belief.follow(task)
        self._agenda, self._scene = Agenda(task), None

    def plan(self, task: Task, observation: Observation, critiques: Sequence[Critique]) -> Plan:
        scene = self._belief.look(observation)
        with self._lock:
            self._scene = scene
            return self._agenda.plan(scene)

    def summarise(self, lesson: Lesson, cancel: Event) -> str:
        return lesson.text

    def consider(self, correction: Lesson, library: SkillLibrary, task: Task | None) -> Reading:
        """One that is understood is taken even if it ends the task, as a prohibition may."""
        caveats = []
        with self._lock:
            try:
                if task:
                    self._agenda.rehearse(task.corrections, self._scene)
            except Lmm3dpError as error:
                if error.code is ErrorCode.NOT_UNDERSTOOD:
                    raise
                caveats.append(f"As things stand, the task will then end. {error.message}")
            if not standing_rule(correction, library):
                caveats.append(
                    "The offline planner cannot use it in later tasks: it follows only plain "
                    "prohibitions, such as 'Never touch ...'"
                )
        return Reading(correction.text, tuple(caveats))
