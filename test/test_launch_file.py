"""The launch file, under ROS's own `ros2 launch`."""

import signal
from importlib.util import find_spec

import pytest

from graph_tools import NODE_NAMES, PATIENCE, Background, run_to_end
from lmm3dp.graph import ARGUMENTS
from lmm3dp_core.ros import ActionLink
from lmm3dp_interfaces.action import RunTask

# Not `launch`: the top-level folder of that name imports as an empty package.
pytestmark = pytest.mark.skipif(
    not find_spec("ros2launch"), reason="needs `ros2 launch`, which the ROS wheels lack"
)

LAUNCH = ["ros2", "launch", "lmm3dp", "kitchen.launch.py"]


def test_every_argument_is_described():
    listing = run_to_end(*LAUNCH, "--show-args").stdout
    for name, argument in ARGUMENTS.items():
        assert f"'{name}'" in listing
        assert argument.description in listing


def test_a_misspelt_argument_is_named():
    ended = run_to_end(*LAUNCH, "planer:=offline")
    assert ended.returncode == 1
    assert "unknown launch argument 'planer'" in ended.stdout + ended.stderr
    assert "process started" not in ended.stdout


def test_the_graph_starts_and_stops_cleanly(node, tmp_path):
    client = ActionLink(node, RunTask, "/run_task")
    with Background([*LAUNCH, "seed:=2", "--noninteractive"], tmp_path / "log") as launch:
        launch.wait_for(client.server_is_ready)
        launch.wait_for(lambda: set(node.get_node_names()) >= NODE_NAMES)
        launch.children()
        launch.process.send_signal(signal.SIGINT)
        assert launch.process.wait(PATIENCE) == 0
        assert not launch.survivors()
    assert launch.output.count("process has finished cleanly") == len(NODE_NAMES), launch.output
