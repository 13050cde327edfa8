"""The paper's planner: the model sees the images and the task so far, and plans the rest."""

from collections.abc import Sequence
from threading import Event

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.observation import Observation
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.lmm.model import Model
from lmm3dp_planner.lmm.replies import LessonReply, PlanReply
from lmm3dp_planner.memory import Lesson, within_budget
from lmm3dp_planner.proposals import Proposal, SkillMissing
from lmm3dp_planner.task import Critique, Plan, Reading, Task

MAX_EARLIER_STEPS = 20


class LmmPlanner:
    name = "lmm"

    def __init__(self, model: Model) -> None:
        self._model = model
        self._task: Task | None = None
        self._earlier: list[str] = []  # unseen is not absent: these tell what a drawer holds

    def begin(self, task: Task) -> None:
        if self._task:
            self._earlier += [each.step for each in self._task.attempts if not each.error]
            del self._earlier[:-MAX_EARLIER_STEPS]
        self._task = task
        self._model.begin_task(task.journal.lasting_folder)

    def plan(self, task: Task, observation: Observation, critiques: Sequence[Critique]) -> Plan:
        reply = self._model.ask(
            "planner",
            PlanReply,
            task.cancel,
            observation,
            library=task.library,
            task=task,
            earlier=self._earlier,
            lessons=within_budget(task.lessons),
            critiques=critiques,
            holding=observation.robot.holding,
        )
        if reply.status == "missing":
            raise Lmm3dpError(ErrorCode.OBJECT_MISSING, reply.message or "Something is missing.")
        if reply.status == "refuse":
            raise Lmm3dpError(ErrorCode.NOT_UNDERSTOOD, reply.message or "The model refuses this.")
        if reply.status == "needs_skill" and reply.skill:
            raise SkillMissing(Proposal(**reply.skill.model_dump(), instruction=task.instruction))
        return Plan(tuple(reply.steps), reply.message)

    def summarise(self, lesson: Lesson, cancel: Event) -> str:
        return self._model.ask("lesson", LessonReply, cancel, lesson=lesson).lesson

    def consider(self, correction: Lesson, library: SkillLibrary, task: Task | None) -> Reading:
        cancel = task.cancel if task else Event()
        try:
            reply = self._model.ask("lesson", LessonReply, cancel, lesson=correction)
        except Lmm3dpError as error:  # a person's words are not lost for the model's fault
            unchecked = f"It is kept word for word, as the model has not read it ({error})"
            return Reading(correction.text, (unchecked,))
        if reply.unclear.strip():
            problem = f"The model does not understand it: {reply.unclear.strip()}"
            raise Lmm3dpError(ErrorCode.NOT_UNDERSTOOD, problem)
        return Reading(reply.lesson.strip() or correction.text)
