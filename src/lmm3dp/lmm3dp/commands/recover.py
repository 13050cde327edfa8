"""Unlock the arm after a reflex. Nothing moves."""

import argparse

from lmm3dp_core.ros import spinning_node
from lmm3dp_core.ros.pulse import RECOVER
from lmm3dp_core.ros.services import trigger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    with spinning_node("lmm3dp_recover") as node:
        print(trigger(node, RECOVER))
    return 0
