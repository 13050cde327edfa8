"""List the checkpoints that have been current, go back to the one before, or use another."""

import argparse
from pathlib import Path

from lmm3dp.arguments import add_kitchen_option
from lmm3dp.launch_arguments import bad_argument
from lmm3dp.paths import SHIPPED_CHECKPOINT, checkpoint_folder
from lmm3dp_core.checkpoints import (
    Entry,
    first_checkpoint,
    load_history,
    save_history,
    scope_of,
    skills_lacked_by,
)
from lmm3dp_core.files import portable
from lmm3dp_core.kitchen_folder import kitchen_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("list", "back", "use"), default="list")
    add("folder", nargs="?", type=Path, metavar="DIR", help="for `use`: one that `train` wrote")
    add_kitchen_option(parser)


def run(args: argparse.Namespace) -> int:
    if (args.action == "use") != bool(args.folder):
        raise bad_argument("`use` takes a checkpoint's folder, and the other actions none.")
    kitchen = kitchen_folder(args.kitchen) if args.kitchen else None
    scope, first = scope_of(kitchen), first_checkpoint(SHIPPED_CHECKPOINT, kitchen)
    if args.action == "back":
        _go_back(scope, first)
    elif args.action == "use":
        from lmm3dp_perception.weights import POLICY_FILE, Weights

        Weights(args.folder / POLICY_FILE)
        save_history(*load_history(), Entry(folder=portable(args.folder), kitchen=scope))
    rows = [f"{first}{' (shipped)' * (first == SHIPPED_CHECKPOINT)}"]
    rows += [
        f"{each.path}{f' (adds {each.skill})' * bool(each.skill)}"
        for each in load_history()
        if each.kitchen == scope
    ]
    print(*(f"before:  {row}" for row in rows[:-1]), f"current: {rows[-1]}", sep="\n")
    for skill in sorted(skills_lacked_by(checkpoint_folder(None, kitchen))):
        print(f"It was not trained on {skill}, so no plan uses that. Run: teach {skill} --more")
    return 0


def _go_back(scope: str, first: Path) -> None:
    from lmm3dp.teaching.skill_file import draft_path, withdraw

    history = list(load_history())
    if not (own := [number for number, each in enumerate(history) if each.kitchen == scope]):
        raise bad_argument(f"{first} is current, and none came before it.")
    if skill := history.pop(own[-1]).skill:
        withdraw(skill)
        print(f"{skill} has left the library. Its file is now {draft_path(skill)}.")
    save_history(*history)
