"""Ctrl-C and SIGTERM, for a process that has something to stop before it ends."""

import signal
from types import FrameType

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def interrupt_once() -> None:
    """The first signal raises KeyboardInterrupt. Later ones leave the clean-up to finish."""
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt)


def _interrupt(_number: int, _frame: FrameType | None) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda _number, _frame: None)
    raise KeyboardInterrupt
