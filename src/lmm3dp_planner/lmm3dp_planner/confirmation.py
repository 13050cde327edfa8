"""Holds each step until a person approves, corrects or aborts it."""

import time
from enum import Enum
from threading import Condition, Event

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError


class Decision(Enum):
    APPROVE = "approve"
    CORRECT = "correct"
    ABORT = "abort"


class Confirmation:
    def __init__(self, timeout: float = 600) -> None:
        self._timeout = timeout
        self._changed = Condition()
        self._step: str | None = None
        self._decision: Decision | None = None

    def hold(self, step: str) -> None:
        with self._changed:
            self._step, self._decision = step, None

    def approved(self, cancel: Event) -> bool:
        """Wait for the decision on the held step. False means that the plan was corrected."""
        deadline = time.monotonic() + self._timeout
        with self._changed:
            while not (self._decision or cancel.is_set() or time.monotonic() > deadline):
                self._changed.wait(0.05)
            self._step = None
            decision = self._decision
        raise_if_cancelled(cancel)
        if decision is None:
            raise Lmm3dpError(
                ErrorCode.TIMEOUT,
                f"Nobody confirmed the step within {self._timeout:g} s. "
                "Answer on /confirm_step, or start without confirm:=true.",
            )
        if decision is Decision.ABORT:
            raise Lmm3dpError(ErrorCode.CANCELLED, "Aborted before the step; the arm is at rest.")
        return decision is Decision.APPROVE

    def decide(self, decision: Decision, about: str = "") -> str | None:
        """Answer for the held step and name it. An answer is never kept for a later step."""
        with self._changed:
            if not self._step or about not in ("", self._step):
                return None
            step, self._step, self._decision = self._step, None, decision
            self._changed.notify()
            return step
