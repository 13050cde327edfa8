"""A server follows its client from goal to goal, and learns of its end however that comes."""

import subprocess
import sys
from threading import Event

import pytest

from lmm3dp_core.ros.pulse import while_alive

CLIENT = """
import sys
from lmm3dp_core.ros import spinning_node
from lmm3dp_core.ros.pulse import client_name
with spinning_node("client") as node:
    print(client_name(node), flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("end", ["killed", "exits"])
def test_a_clients_later_goals_begin_and_end_with_it(node, end):
    command, pipe = [sys.executable, "-c", CLIENT], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as client:
        name, cancel = client.stdout.readline().strip(), Event()
        for _ in range(2):
            with while_alive(node, name, cancel):
                pass
        with while_alive(node, name, cancel):
            assert not cancel.is_set()
            client.kill() if end == "killed" else client.stdin.close()
            assert cancel.wait(30)
