"""Corrections from the page, and the lessons that they leave."""

from threading import Lock
from typing import Annotated, Any

import pydantic
from rclpy.node import Node

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.ros import ServiceLink
from lmm3dp_core.ros.services import as_text
from lmm3dp_interfaces.srv import CorrectPlan, ListLessons, RemoveLesson
from lmm3dp_web.ros.calls import ask
from lmm3dp_web.site import Attention, Site

SHOWN, PERIOD, TIMEOUT = 100, 2.0, 5.0

LessonId = Annotated[int, pydantic.Field(ge=0, lt=2**32)]


class Lessons:
    def __init__(self, node: Node, site: Site) -> None:
        self._correct = ServiceLink(node, CorrectPlan, "/correct_plan")
        self._list = ServiceLink(node, ListLessons, "/list_lessons")
        self._remove = ServiceLink(node, RemoveLesson, "/remove_lesson")
        self._attention, self._listing = Attention(), Lock()
        self._state: dict[str, Any] = {"lessons": [], "lessons_total": 0, "lessons_error": ""}
        site.repeat(self._refresh, PERIOD, self._attention)  # any process may store one

    def state(self) -> dict[str, Any]:
        self._attention.renew()
        return self._state

    def correct(self, correction: str) -> str:
        reply = ask(self._correct, CorrectPlan.Request(correction=as_text(correction)))
        if not reply.lesson_id:
            return str(reply.effect)
        self._refresh()
        return f"Stored as lesson {reply.lesson_id}: “{reply.message}” {reply.effect}"

    def remove(self, lesson: LessonId) -> str:
        reply = ask(self._remove, RemoveLesson.Request(id=lesson), TIMEOUT)
        self._refresh()
        return str(reply.message)

    def _refresh(self) -> None:
        with self._listing:
            if not self._list.server_is_ready():
                return
            try:
                reply = ask(self._list, ListLessons.Request(limit=SHOWN), TIMEOUT)
            except Lmm3dpError as error:
                self._state = self._state | {"lessons_error": str(error)}
                return
            lessons = [
                {name: getattr(lesson, name) for name in lesson.get_fields_and_field_types()}
                for lesson in reply.lessons
            ]
            self._state = {"lessons": lessons, "lessons_total": reply.total, "lessons_error": ""}
