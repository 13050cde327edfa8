"""Starting parts of the graph, and watching them from outside."""

import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import numpy as np
import psutil
from sensor_msgs.msg import JointState

from lmm3dp import graph
from lmm3dp.processes import running
from lmm3dp_core.ros import subscribed, wait_until

PATIENCE = 240
LMM3DP = [sys.executable, "-P", "-m", "lmm3dp"]
NODE_NAMES = {"simulator", "executor", "safety", "features", "policy", "planner"}


def running_only(names, **arguments):
    nodes = graph.nodes(graph.resolve(arguments))
    return running([node for node in nodes if node.executable in names])


def run_to_end(*command):
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)


class Background:
    """A command with its output in a file. Whatever it leaves behind is killed at the end."""

    def __init__(self, command, log, stdin=None):
        self._log, self._seen = log, set()
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=file,
                stderr=subprocess.STDOUT,
                # As in a terminal; a shell's background job inherits a deaf ear for Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None, PATIENCE)
        assert condition(), self.output

    def children(self):
        with suppress(psutil.NoSuchProcess):
            self._seen.update(psutil.Process(self.process.pid).children(recursive=True))
        return self._seen

    def survivors(self):
        return [child for child in self._seen if _is_alive(child)]

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        if self.process.poll() is None:
            self.children()
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(30)
            self.process.kill()
        for child in self.survivors():
            child.kill()


@contextmanager
def watching_joints(node):
    """Gives a list that grows by the arm's positions, and holds at least one."""
    seen = []
    with subscribed(node, JointState, "/joint_states", lambda m: seen.append(m.position[:7]), 100):
        assert wait_until(lambda: seen, PATIENCE)
        yield seen


def travel(positions):
    """The widest swing of any joint, in radians."""
    return np.ptp(np.array(list(positions)), axis=0).max()


def assert_comes_to_rest(node):
    with watching_joints(node) as seen:
        assert wait_until(lambda: len(seen) > 30, PATIENCE)
    assert travel(seen[10:]) < 0.002


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
