"""Make the running simulator fail as a real cell can, or mend it."""

import argparse

from lmm3dp_core.ros import spinning_node
from lmm3dp_core.ros.services import inject_fault


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fault", help="as docs/safety.md lists them; `none` ends the lasting ones")
    parser.add_argument("target", nargs="?", default="", help="a camera, a node or an object")


def run(args: argparse.Namespace) -> int:
    with spinning_node("lmm3dp_inject") as node:
        print(inject_fault(node, args.fault, args.target))
    return 0
