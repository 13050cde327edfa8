"""Ctrl-C, SIGTERM and a closed terminal, for a process that must stop something before it ends."""

import signal
from threading import Event
from types import FrameType

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def interrupt_once(kill_after: int = 0) -> Event:
    """The first signal raises KeyboardInterrupt. Later ones leave the clean-up to finish.

    With `kill_after`, the kernel ends a process whose clean-up hangs for that many seconds.
    The event is set at that signal.
    """
    interrupted = Event()
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    heeded = STOP_SIGNALS if under_nohup else (*STOP_SIGNALS, signal.SIGHUP)

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        for number in heeded:
            signal.signal(number, lambda _number, _frame: None)
        signal.alarm(kill_after)
        interrupted.set()
        raise KeyboardInterrupt

    for number in heeded:
        signal.signal(number, interrupt)
    return interrupted
