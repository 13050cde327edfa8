"""Look at a skill's demonstrations: contact sheets and the odd ones out. Drop or edit them."""

import argparse

from lmm3dp.launch_arguments import bad_argument
from lmm3dp_core.advice import command
from lmm3dp_core.errors import unknown_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill", metavar="SKILL")
    add("--drop", nargs="+", default=[], metavar="NAME", help="set these demonstrations aside")
    add(
        "--planned", type=int, nargs="+", default=[], metavar="K", help="plan the way to keyframe K"
    )
    add(
        "--straight", type=int, nargs="+", default=[], metavar="K", help="go straight to keyframe K"
    )
    add("--only", nargs="+", default=[], metavar="NAME", help="edit these alone, not all")


def run(args: argparse.Namespace) -> int:
    from lmm3dp.teaching.collection import Collection
    from lmm3dp_learning.demonstration import load_outline, set_planned
    from lmm3dp_learning.review import pattern
    from lmm3dp_planner.proposals import showing_options

    collection = Collection(args.skill)
    folders = {folder.name: folder for folder in collection.folders()}
    if not folders:
        record = command("record", collection.name, *showing_options(collection.name))
        raise bad_argument(f"{collection.root} holds no demonstration. Make some with {record}.")
    for name in sorted({*args.drop, *args.only} - folders.keys()):
        raise bad_argument(unknown_name("demonstration", name, folders))
    if set(args.planned) & set(args.straight):
        raise bad_argument("A move is either --planned or --straight.")
    edits = dict.fromkeys(args.planned, True) | dict.fromkeys(args.straight, False)
    edited = [folders[name] for name in args.only or folders if edits and name not in args.drop]
    for folder in edited:
        for number in edits.keys() - range(len(load_outline(folder).keyframes)):
            raise bad_argument(f"{folder} has no keyframe {number}. Choose others with --only.")

    for folder in edited:
        set_planned(folder, edits)
    for name in set(args.drop):
        print(f"Set aside: {collection.drop(folders[name])}")
    for folder in collection.folders():
        print(f"{folder.name}: {pattern(load_outline(folder))}")
    collection.review()
    return 0
