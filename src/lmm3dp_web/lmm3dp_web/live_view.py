"""The live view's page: the scene, what the planner says, and what a person can tell it."""

import html
from collections.abc import Callable
from typing import Any

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_web.browser_view import BrowserView, place


class LiveView:
    def __init__(
        self,
        view: BrowserView,
        run_task: Callable[[str], str],
        correct: Callable[[str], str],
        stop: Callable[[], str],
    ) -> None:
        """Each callback blocks, in a thread of its own, and returns a message to show."""
        gui = view.gui
        self._on_click(gui.add_button("Stop the arm", color="red"), stop)
        instruction = gui.add_text("Instruction", "")
        self._on_click(gui.add_button("Run"), lambda: run_task(instruction.value))
        correction = gui.add_text("Correction", "")
        self._on_click(gui.add_button("Correct"), lambda: f"Lesson: {correct(correction.value)}")
        self._plan, self._answer = gui.add_html(_paragraph("No task yet.")), gui.add_html("")
        self._keyframe = view.add_gripper("/next_keyframe")
        self._keyframe.visible = False

    def show_plan(self, text: str) -> None:
        self._plan.content = _paragraph(text)

    def show_keyframe(self, pose: Pose) -> None:
        place(self._keyframe, pose)
        self._keyframe.visible = True

    def _on_click(self, button: Any, act: Callable[[], str]) -> None:
        def clicked(_event: object) -> None:
            self._answer.content = ""
            try:
                self._answer.content = _paragraph(act(), "bold")
            except Lmm3dpError as error:
                self._answer.content = _paragraph(str(error), "bold")

        button.on_click(clicked)


def _paragraph(text: str, weight: str = "normal") -> str:
    style = f"margin: .6em 1em; font-size: .9em; white-space: pre-wrap; font-weight: {weight}"
    return f'<p style="{style}">{html.escape(text)}</p>'
