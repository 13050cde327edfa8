"""The person who teaches, who may answer at the terminal or on the page."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from lmm3dp.teaching import terminal
from lmm3dp.teaching.terminal import ENTER, InputEnded
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_learning.teleop.desk import Desk, Stage

PATIENCE, _POLL = 3600, 0.05


class NoAnswer(Lmm3dpError):
    """Nobody is there."""


class Attendant:
    def __init__(self, desk: Desk, has_page: bool) -> None:
        self.desk, self.has_page = desk, has_page
        self.at_terminal = not has_page  # where the latest answer came from
        self._has_terminal = True

    def ask(
        self,
        stage: Stage,
        text: str,
        choices: Mapping[str, str],
        prompt: str,
        keys: str = "",
        **details: Any,
    ) -> str:
        """The page gets `text` and `choices`. The terminal gets `prompt`, and takes `keys` too."""
        terminal.forget_keys()
        self.desk.begin(stage, text, choices=choices, **details)
        print(prompt, flush=True)
        keys += "".join(choice for choice in choices if len(choice) == 1)
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            key = self._from_terminal(lambda: terminal.chosen(keys, _POLL))
            if answer := key or self.desk.answered():
                self.at_terminal = bool(key)
                self.desk.update(choices={})
                return answer
            time.sleep(0 if self._has_terminal else _POLL)
        raise NoAnswer(ErrorCode.TIMEOUT, "No key for an hour. Finished demonstrations are kept.")

    def begin_take(self, help_text: str) -> None:
        self.desk.begin(Stage.RECORDING, f"Recording. {help_text}", choices={ENTER: "End the take"})

    def keys(self) -> str:
        """During a take: those since the last call. Enter is the last."""
        return self.desk.pressed() + (self._from_terminal(terminal.typed) or self.desk.answered())

    def _from_terminal(self, read: Callable[[], str]) -> str:
        try:
            return read() if self._has_terminal else ""
        except InputEnded:
            if not self.has_page:
                raise
            self._has_terminal = False
            return ""
