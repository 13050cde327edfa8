"""Single keys from the terminal, or from a pipe."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

ENTER = "\n"
PATIENCE = 3600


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


def next_key(timeout: float = 0) -> str:
    """Empty if none comes in time."""
    if not select.select([sys.stdin], [], [], timeout)[0]:
        return ""
    if not (key := os.read(sys.stdin.fileno(), 1)):
        raise Lmm3dpError(
            ErrorCode.CANCELLED, "The input has ended. Finished demonstrations are kept."
        )
    return key.decode(errors="ignore")


def choose(prompt: str, keys: str) -> str:
    print(prompt, flush=True)
    if sys.stdin.isatty():
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # a key still repeating from the take
    while select.select([sys.stdin], [], [], PATIENCE)[0]:
        if (key := next_key().lower()) and key in keys:
            return key
    raise Lmm3dpError(ErrorCode.TIMEOUT, "No key for an hour. Finished demonstrations are kept.")
