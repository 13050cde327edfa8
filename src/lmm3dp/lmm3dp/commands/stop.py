"""Halt the arm and end the running task. The gripper keeps hold."""

import argparse

from lmm3dp_core.ros import spinning_node
from lmm3dp_core.ros.pulse import STOP
from lmm3dp_core.ros.services import trigger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    with spinning_node("lmm3dp_stop") as node:
        print(trigger(node, STOP))
    return 0
