"""Runs the graph's nodes as child processes, all of them or none."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from ament_index_python import get_package_prefix

from lmm3dp.graph import NodeDescription, environment
from lmm3dp_core.errors import ErrorCode, Lmm3dpError

STOP_TIMEOUT = 8.0
POLL_PERIOD = 0.1
PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)


@contextmanager
def running(nodes: Iterable[NodeDescription]) -> Iterator["Processes"]:
    """Gives an event that is set when a node dies. Leaving the block then raises, and names it.

    Enter it on the main thread: the nodes end with the thread that started them.
    """
    processes = Processes()
    try:
        for node in nodes:
            processes.start(node)
        yield processes
    finally:
        dead = processes.dead()
        processes.stop()
        if dead:
            raise Lmm3dpError(
                ErrorCode.NODE_UNAVAILABLE, f"{_obituary(*dead[0])}, so all have stopped."
            )


class Processes(Event):
    """Set when a vital node has died."""

    def __init__(self) -> None:
        super().__init__()
        self._restarts = 0
        self._running: dict[str, tuple[NodeDescription, subprocess.Popen[bytes]]] = {}

    def start(self, node: NodeDescription) -> None:
        process = _start(node)
        self._running[node.executable] = node, process

        def watch() -> None:
            process.wait()
            self.set()

        if node.vital:
            Thread(target=watch, daemon=True).start()

    def dead(self) -> list[tuple[NodeDescription, int]]:
        """With their exit status."""
        return [
            (node, process.returncode)
            for node, process in self._running.values()
            if node.vital and process.returncode is not None
        ]

    def keep_alive(self) -> None:
        """Starts killed nodes again. Returns once one has ended for good."""
        while self.restart_dead():
            time.sleep(POLL_PERIOD)

    def restart_dead(self) -> bool:
        """False if one has ended for good."""
        for node, status in self.dead():
            if not node.comes_back(status, self._restarts):
                return False
            print(f"{_obituary(node, status)}. Starting it again.", file=sys.stderr, flush=True)
            self._restarts += 1
            self.start(node)
        return True

    def pids(self) -> dict[str, int]:
        return {name: process.pid for name, (_, process) in self._running.items()}

    def stop(self) -> None:
        processes = [process for _, process in self._running.values()]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + STOP_TIMEOUT
        for process in processes:
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait(STOP_TIMEOUT)


def _start(node: NodeDescription) -> subprocess.Popen[bytes]:
    program = Path(get_package_prefix(node.package), "lib", node.package, node.executable)
    command = [str(program), *node.options, "--ros-args"]
    for name, value in node.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # quoted, as YAML
    return subprocess.Popen(
        command,
        env=os.environ | environment() | node.environment,
        stdin=subprocess.DEVNULL,
        # Ctrl-C then reaches the parent alone, and no node is interrupted in its imports.
        start_new_session=True,
        preexec_fn=lambda: _libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
    )


def _obituary(node: NodeDescription, status: int) -> str:
    if status < 0:
        return f"The node {node.executable} was ended by a signal ({signal.strsignal(-status)})"
    return (
        f"The node {node.executable} {'failed with the error above' if status else 'was stopped'}"
    )
