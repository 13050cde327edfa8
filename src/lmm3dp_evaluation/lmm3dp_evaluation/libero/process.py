"""LIBERO's process, as calls that end in bounded time."""

import pickle
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import cause_of
from lmm3dp_evaluation.libero import worker
from lmm3dp_evaluation.libero.install import PYTHON_VARIABLE, own_environment

# Seconds. The slowest call, loading a scene, takes about 15.
PATIENCE = 300.0
_DYING_TIME = 5
_NEXT_STEP = f"Mend that install, or name another's Python in ${PYTHON_VARIABLE}."


class Simulator:
    """After a failure its world is gone, so each call fails alike until the next `begin`."""

    def __init__(self, python: Path, script: Path = Path(worker.__file__)) -> None:
        self._python, self._script = python, script
        self._process: subprocess.Popen[bytes] | None = None
        self._failure = Lmm3dpError(ErrorCode.INTERNAL, "LIBERO's process is not running.")

    def begin(self, method: str, *arguments: object) -> Any:
        """A call that needs no earlier one. It starts the process if there is none."""
        if self._process is None:
            self._start()
        return self.call(method, *arguments)

    def call(self, method: str, *arguments: object) -> Any:
        if self._process is None:
            raise self._failure
        try:
            self._link.sendall(pickle.dumps((method, arguments), worker.PICKLE_PROTOCOL))
            problem, result = pickle.load(self._replies)
        except TimeoutError:
            self._failure = Lmm3dpError(
                ErrorCode.TIMEOUT,
                f"LIBERO's process hung for {PATIENCE:g} s in `{method}`, and was stopped; "
                "check the machine's load and memory.",
            )
        except (EOFError, OSError, pickle.UnpicklingError):
            self._failure = Lmm3dpError(
                ErrorCode.NODE_UNAVAILABLE,
                f"LIBERO's process died in `{method}` (its last output: {self._last_line()!r}); "
                "if memory ran out, use fewer cores (taskset).",
            )
        else:
            if not problem:
                return result
            self._failure = self._unusable(problem)
        self.close()
        raise self._failure

    def close(self) -> None:
        if self._process is not None:
            process, self._process = self._process, None
            process.kill()
            for stream in (self._replies, self._link, self._log):
                stream.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_DYING_TIME)

    def _start(self) -> None:
        self._link, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        try:
            with theirs:
                self._process = subprocess.Popen(
                    [self._python, self._script, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                    pass_fds=[theirs.fileno()],
                    env={"MUJOCO_GL": "egl"} | own_environment(),
                    # Ctrl-C is for our process. This one ends when the socket closes.
                    start_new_session=True,
                )
        except OSError as error:
            self._link.close()
            self._log.close()
            raise self._unusable(f"it is not installed there ({cause_of(error)})") from error
        self._link.settimeout(PATIENCE)
        self._replies = self._link.makefile("rb")

    def _last_line(self) -> str:
        self._log.seek(0)
        return self._log.read().strip().rpartition("\n")[2]

    def _unusable(self, problem: str) -> Lmm3dpError:
        return Lmm3dpError(
            ErrorCode.NODE_UNAVAILABLE,
            f"Cannot run LIBERO with {self._python}: {problem}. {_NEXT_STEP}",
        )
