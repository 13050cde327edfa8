"""Run the node graph until Ctrl-C."""

import argparse
import os
import shutil
from contextlib import ExitStack, suppress

from lmm3dp import graph
from lmm3dp.arguments import add_launch_arguments
from lmm3dp.launch_arguments import bad_argument, kitchen_of
from lmm3dp.processes import running
from lmm3dp.ros import wait_for_graph
from lmm3dp_core.advice import command
from lmm3dp_core.kitchen_folder import DEFAULT_KITCHENS
from lmm3dp_core.roles import reserved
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
    os.environ.update(graph.environment(arguments))
    interrupt_once()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.enter_context(reserved([node.executable for node in nodes if node.vital]))
        print(graph.greeting(arguments), flush=True)
        processes = stack.enter_context(running(nodes))
        if any(node.executable == "planner" for node in nodes):
            with spinning_node("lmm3dp_up") as node:
                wait_for_graph(node, STARTUP_TIMEOUT, processes)
            has_toys = kitchen_of(arguments) in ("", *DEFAULT_KITCHENS)
            task = command("task", "Wash the pineapple." if has_toys else "YOUR INSTRUCTION")
            print(f"Ready. In another terminal: {task}", flush=True)
        processes.keep_alive()
    return 0


def _hand_over_to_launch(given: dict[str, str]) -> None:
    if not (ros2 := shutil.which("ros2")):
        raise bad_argument("The drivers start through `ros2 launch`. Source ROS 2 Jazzy first.")
    assignments = [f"{name}:={value}" for name, value in given.items() if value]
    os.execv(ros2, [ros2, "launch", "lmm3dp", "kitchen.launch.py", *assignments])
