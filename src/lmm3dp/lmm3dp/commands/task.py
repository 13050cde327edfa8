"""Send an instruction to a running graph, and follow it. The task ends if this does."""

import argparse
from threading import Event

from lmm3dp.ros import print_result, send_task, wait_for_graph
from lmm3dp_core.ros import spinning_node
from lmm3dp_core.signals import interrupt_once


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="+", help='such as "Put the duck in the sink."')
    parser.add_argument(
        "--wait", type=int, default=60, metavar="SECONDS", help="for the graph to be ready (60)"
    )


def run(args: argparse.Namespace) -> int:
    interrupt_once()
    with spinning_node("lmm3dp_task") as node:
        print("Looking for /run_task ...", flush=True)
        client = wait_for_graph(node, args.wait, Event())
        print_result(send_task(client, " ".join(args.instruction), Event()))
    return 0
