"""A command that trains, in a process of its own, and how far it has come."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread

from rich.text import Text

from lmm3dp_learning.teleop.desk import Progress

_PATIENCE = 30.0  # for it to end once interrupted
_BAR = re.compile(r"(?P<title>\w[\w ]*?) [━╸╺ ]+(?P<percent>\d+)% (?P<remaining>[-\d:]+)")
_ERROR = re.compile(r"^[A-Z_]{4,}: .*", re.MULTILINE | re.DOTALL)
# rich then draws its bars into a pipe too.
_ENVIRONMENT = {
    "TTY_COMPATIBLE": "1",
    "TTY_INTERACTIVE": "1",
    "TERM": "xterm",
    "COLUMNS": "100",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
}


class TrainingRun:
    def __init__(self, command: Sequence[str]) -> None:
        self.progress, self.log, self.problem = Progress("Starting"), "", ""
        self._process = subprocess.Popen(
            command,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            # A shell's background job inherits a deaf ear for Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def close(self) -> None:
        """Interrupts it, if it still runs."""
        if interrupted := not self.wait(0):
            self._process.send_signal(signal.SIGINT)
            if not self.wait(_PATIENCE):
                self._process.kill()
                self.wait(_PATIENCE)
        self._reader.join(_PATIENCE)
        if status := self._process.returncode:
            error = _ERROR.search(self.log)
            cause = error[0].strip() if error else f"The training ended with the status {status}."
            resumes = "The training was interrupted. Train again to go on from there."
            self.problem = resumes if interrupted else cause

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for raw in lines:  # a bar's carriage return ends a line too
                line = Text.from_ansi(raw).plain.rstrip()
                if bar := _BAR.match(line):
                    # A bar that is full gives the time that it took instead.
                    unknown = "-" in bar["remaining"] or bar["percent"] == "100"
                    remaining = "" if unknown else bar["remaining"]
                    self.progress = Progress(bar["title"], int(bar["percent"]), remaining)
                elif line and "━" not in line:
                    print(line, flush=True)
                    self.log += f"{line}\n"
                    if line.endswith(" ..."):
                        self.progress = Progress(line.removesuffix(" ..."))


@contextmanager
def training_run(command: Sequence[str]) -> Iterator[TrainingRun]:
    run = TrainingRun(command)
    try:
        yield run
    finally:
        run.close()
