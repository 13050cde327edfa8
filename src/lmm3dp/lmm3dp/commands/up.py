"""Run the node graph until Ctrl-C."""

import argparse
import os
import shutil
from contextlib import suppress

from lmm3dp import graph
from lmm3dp.arguments import add_launch_arguments
from lmm3dp.launch_arguments import bad_argument
from lmm3dp.processes import running
from lmm3dp.ros import wait_for_graph
from lmm3dp_core.ros import STARTUP_TIMEOUT, spinning_node
from lmm3dp_core.signals import interrupt_once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_launch_arguments(parser)


def run(args: argparse.Namespace) -> int:
    given = graph.parse(args.arguments)
    arguments = graph.resolve(given)
    graph.check_startable(arguments)
    if graph.drivers(arguments):
        _hand_over_to_launch(given)
    if not (nodes := graph.nodes(arguments)):
        raise bad_argument(f"With robot:={arguments['robot']}, these nodes:= have nothing to run.")
    print(graph.greeting(arguments), flush=True)
    os.environ.update(graph.environment(arguments))
    interrupt_once()
    with suppress(KeyboardInterrupt), running(nodes) as processes:
        if any(node.executable == "planner" for node in nodes):
            with spinning_node("lmm3dp_up") as node:
                wait_for_graph(node, STARTUP_TIMEOUT, processes)
            print('Ready. In another terminal: ./run task "Wash the pineapple."', flush=True)
        processes.keep_alive()
    return 0


def _hand_over_to_launch(given: dict[str, str]) -> None:
    if not (ros2 := shutil.which("ros2")):
        raise bad_argument("The drivers start through `ros2 launch`. Source ROS 2 Jazzy first.")
    assignments = [f"{name}:={value}" for name, value in given.items() if value]
    os.execv(ros2, [ros2, "launch", "lmm3dp", "kitchen.launch.py", *assignments])
