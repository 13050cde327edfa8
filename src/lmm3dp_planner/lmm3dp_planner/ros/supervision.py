"""The services by which a person corrects a task, decides on a step, and keeps the lessons."""

from rclpy.node import Node

from lmm3dp_core.ros import serve
from lmm3dp_interfaces.msg import Lesson
from lmm3dp_interfaces.srv import ConfirmStep, CorrectPlan, ListLessons, RemoveLesson
from lmm3dp_planner.memory import Memory
from lmm3dp_planner.supervisor import Supervisor


def serve_supervision(node: Node, supervisor: Supervisor, memory: Memory) -> None:
    def correct(request: CorrectPlan.Request, response: CorrectPlan.Response) -> None:
        corrected = supervisor.correct(request.correction)
        response.effect = corrected.effect
        if lesson := corrected.lesson:
            response.lesson_id, response.message = lesson.id, lesson.text

    def confirm(request: ConfirmStep.Request, response: ConfirmStep.Response) -> None:
        response.message = supervisor.confirm(request.decision, request.step)

    def list_lessons(request: ListLessons.Request, response: ListLessons.Response) -> None:
        lessons, response.total = memory.newest(request.limit)
        fields = set(Lesson.get_fields_and_field_types())
        response.lessons = [Lesson(**each.model_dump(include=fields)) for each in lessons]

    def remove_lesson(request: RemoveLesson.Request, response: RemoveLesson.Response) -> None:
        memory.remove(request.id)
        response.message = f"Removed lesson {request.id}. A running task keeps what it has taken."

    serve(node, CorrectPlan, "/correct_plan", correct)
    serve(node, ConfirmStep, "/confirm_step", confirm)
    serve(node, ListLessons, "/list_lessons", list_lessons)
    serve(node, RemoveLesson, "/remove_lesson", remove_lesson)
