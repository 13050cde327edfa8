"""Runs the graph's nodes as child processes, all of them or none."""

import ctypes
import json
import os
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from ament_index_python import get_package_prefix

from lmm3dp.graph import NodeDescription, environment
from lmm3dp_core.errors import ErrorCode, Lmm3dpError

STOP_TIMEOUT = 8.0
PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)


@contextmanager
def running(nodes: Iterable[NodeDescription]) -> Iterator[Event]:
    """Gives an event that is set when a node dies. Leaving the block then raises, and names it.

    Enter it on the main thread: the nodes end with the thread that started them.
    """
    processes: dict[str, subprocess.Popen[bytes]] = {}
    died = Event()

    def watch(process: subprocess.Popen[bytes]) -> None:
        process.wait()
        died.set()

    try:
        for node in nodes:
            processes[node.executable] = _start(node)
        for process in processes.values():
            Thread(target=watch, args=(process,), daemon=True).start()
        yield died
    finally:
        dead = [name for name, process in processes.items() if process.returncode is not None]
        _stop(list(processes.values()))
        if dead:
            raise Lmm3dpError(
                ErrorCode.NODE_UNAVAILABLE,
                f"The node {dead[0]} {_how_it_ended(processes[dead[0]])}, so all have stopped.",
            )


def _start(node: NodeDescription) -> subprocess.Popen[bytes]:
    command = [str(Path(get_package_prefix(node.package), "lib", node.package, node.executable))]
    command.append("--ros-args")
    for name, value in node.parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]  # quoted, as YAML
    return subprocess.Popen(
        command,
        env=os.environ | environment(),
        stdin=subprocess.DEVNULL,
        # Ctrl-C then reaches the parent alone, and no node is interrupted in its imports.
        start_new_session=True,
        preexec_fn=lambda: _libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
    )


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + STOP_TIMEOUT
    for process in processes:
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait(STOP_TIMEOUT)


def _how_it_ended(process: subprocess.Popen[bytes]) -> str:
    if process.returncode < 0:
        return f"was ended by a signal ({signal.strsignal(-process.returncode)})"
    return "failed with the error above" if process.returncode else "was stopped"
