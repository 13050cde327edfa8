"""Where a teaching session stands and what it asks, shared between it and a page."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from secrets import randbelow
from threading import Lock
from typing import Any

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

_KEYS_AHEAD = 16


class Stage(StrEnum):
    WAITING = "waiting"
    HOME = "home"
    READY = "ready"
    RECORDING = "recording"
    LET_GO = "let_go"
    SAVING = "saving"
    SAVED = "saved"
    LOST = "lost"
    REVIEW = "review"
    TRAINING = "training"
    TRIAL = "trial"
    CLOSED = "closed"


@dataclass(frozen=True)
class Kept:
    """A demonstration on disk."""

    folder: Path
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Progress:
    title: str
    percent: int | None = None
    remaining: str = ""


@dataclass(frozen=True)
class Showing:
    """All but `turn`, `heading` and `sentence` last for one turn."""

    turn: int
    sentence: str
    heading: str = ""
    stage: Stage = Stage.WAITING
    text: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)  # each answer, and its button's label
    problem: str = ""
    takes: tuple[Kept, ...] = ()
    progress: Progress | None = None
    log: str = ""


class Desk:
    """Each question has a turn, and takes one answer. What is meant for an earlier one is void."""

    def __init__(self, sentence: str) -> None:
        # Not from 0, as a page may be left open from the session before.
        self.showing = Showing(randbelow(10**9), sentence)
        self._lock, self._answer = Lock(), ""
        self._keys: deque[str] = deque(maxlen=_KEYS_AHEAD)

    def begin(self, stage: Stage, text: str, **details: Any) -> None:
        """A new turn. `details` are fields of `Showing`."""
        with self._lock:
            last, self._answer = self.showing, ""
            self.showing = Showing(
                last.turn + 1, last.sentence, last.heading, stage, text, **details
            )
            self._keys.clear()

    def update(self, **details: Any) -> None:
        with self._lock:
            self.showing = replace(self.showing, **details)

    def answer(self, turn: int, choice: str) -> None:
        with self._lock:
            if turn == self.showing.turn and choice in self.showing.choices:
                self._answer, self.showing = choice, replace(self.showing, choices={})

    def press(self, turn: int, typed: str) -> None:
        with self._lock:
            self.require_recording(turn)
            self._keys.extend(filter(str.isalpha, typed))

    def require_recording(self, turn: int) -> None:
        showing = self.showing
        if turn != showing.turn or showing.stage != Stage.RECORDING or not showing.choices:
            raise Lmm3dpError(ErrorCode.BUSY, "The hand moves during a take only. Start one.")

    def answered(self) -> str:
        """Empty until somebody has."""
        return self._answer

    def pressed(self) -> str:
        """The keys since the last call."""
        with self._lock:
            keys = "".join(self._keys)
            self._keys.clear()
        return keys
