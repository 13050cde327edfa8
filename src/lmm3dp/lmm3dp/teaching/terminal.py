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
PATIENCE = 3600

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


def typed() -> str:
    """Every key so far, up to an Enter. A held key repeats faster than a take ticks."""
    _read(0)
    keys = ""
    while _unread and not keys.endswith(ENTER):
        keys += _unread.popleft()
    return keys


def choose(prompt: str, keys: str) -> str:
    if sys.stdin.isatty():  # a key may still be repeating from the take
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        _unread.clear()
    print(prompt, flush=True)
    while _unread or _read(PATIENCE):
        if _unread and (key := _unread.popleft().lower()) in keys:
            return key
    raise Lmm3dpError(ErrorCode.TIMEOUT, "No key for an hour. Finished demonstrations are kept.")


def _read(timeout: float) -> bool:
    if not select.select([sys.stdin], [], [], timeout)[0]:
        return False
    data = os.read(sys.stdin.fileno(), 4096)
    if not (data or _unread):
        raise Lmm3dpError(
            ErrorCode.CANCELLED, "The input has ended. Finished demonstrations are kept."
        )
    _unread.extend(_ESCAPE_SEQUENCE.sub("", data.decode(errors="ignore")))
    return True
