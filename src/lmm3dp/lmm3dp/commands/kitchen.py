"""Render a kitchen, and say what is out of reach, out of view or too wide for the hand."""

import argparse
from pathlib import Path

from lmm3dp.paths import SETTINGS
from lmm3dp_core.files import user_home
from lmm3dp_core.kitchen_folder import kitchen_folder
from lmm3dp_core.kitchen_settings import simulated_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", type=str.lower, choices=["check"])
    add("kitchen", metavar="NAME_OR_DIR")
    add("--config", type=Path, metavar="FILE", help="the robot cell's settings")
    add("--out", type=Path, metavar="DIR", help="for the pictures; default: $LMM3DP_HOME/pictures")


def run(args: argparse.Namespace) -> int:
    from lmm3dp.training_inputs import kitchen_recipe
    from lmm3dp_evaluation.kitchen_check.stages import check_kitchen

    folder = kitchen_folder(args.kitchen)
    settings = simulated_settings(SETTINGS, None, folder, args.config)
    kitchen_recipe(folder)
    faults = 0
    for finding in check_kitchen(
        folder, settings, args.out or user_home() / "pictures" / folder.name
    ):
        print(finding, flush=True)
        faults += finding.is_fault
    print(
        "Mend what failed, and check again: there may be more." if faults else "Nothing is wrong."
    )
    return int(faults > 0)
