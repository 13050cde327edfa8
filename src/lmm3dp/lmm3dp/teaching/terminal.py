"""Single keys from the terminal, or from a pipe."""

import os
import re
import select
import sys
import termios
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

ENTER = "\n"

# An arrow or a function key, whose last byte would pass for a letter.
_ESCAPE_SEQUENCE = re.compile(r"\x1b[\[O][0-9;]*[@-~]")

_unread: deque[str] = deque()


@contextmanager
def single_keys() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


class InputEnded(Lmm3dpError):
    def __init__(self) -> None:
        super().__init__(
            ErrorCode.CANCELLED, "The input has ended. Finished demonstrations are kept."
        )


def typed() -> str:
    """Every key so far, up to an Enter. A held key repeats faster than a take ticks."""
    _read(0)
    keys = ""
    while _unread and not keys.endswith(ENTER):
        keys += _unread.popleft()
    return keys


def forget_keys() -> None:
    """One may still be repeating from the take. Those of a pipe were all meant."""
    if sys.stdin.isatty():
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        _unread.clear()


def chosen(keys: str, timeout: float) -> str:
    """The next of these keys; empty if none has come."""
    if not _unread:
        _read(timeout)
    while _unread:
        if (key := _unread.popleft().lower()) in keys:
            return key
    return ""


def _read(timeout: float) -> None:
    if select.select([sys.stdin], [], [], timeout)[0]:
        data = os.read(sys.stdin.fileno(), 4096)
        if not (data or _unread):
            raise InputEnded
        _unread.extend(_ESCAPE_SEQUENCE.sub("", data.decode(errors="ignore")))
