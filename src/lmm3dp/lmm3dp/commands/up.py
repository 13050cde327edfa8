"""Run the node graph until Ctrl-C."""

import argparse
from contextlib import suppress

from lmm3dp import graph
from lmm3dp.processes import running
from lmm3dp.ros import wait_for_graph
from lmm3dp_core.ros import STARTUP_TIMEOUT, spinning_node
from lmm3dp_core.signals import interrupt_once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("arguments", nargs="*", metavar="name:=value")
    parser.epilog, parser.formatter_class = graph.help_text(), argparse.RawTextHelpFormatter


def run(args: argparse.Namespace) -> int:
    arguments = graph.resolve(graph.parse(args.arguments))
    print(f"Starting the graph with seed:={arguments['seed']}", flush=True)
    interrupt_once()
    with suppress(KeyboardInterrupt), running(graph.nodes(arguments)) as died:
        with spinning_node("lmm3dp_up") as node:
            wait_for_graph(node, STARTUP_TIMEOUT, died)
        print('Ready. In another terminal: ./run task "Wash the pineapple."', flush=True)
        died.wait()
    return 0
