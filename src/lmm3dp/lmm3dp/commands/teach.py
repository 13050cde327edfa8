"""Teach a skill: record or take demonstrations, train, check, and add it to the library."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from lmm3dp.arguments import positive_int
from lmm3dp.launch_arguments import bad_argument, parse, resolve, settings_of
from lmm3dp.paths import TEACHING_RECIPE, checkpoint_folder
from lmm3dp.teaching.options import add_import_options, add_recording_options, add_skill_options
from lmm3dp_core.checkpoints import Entry, load_history, save_history
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import portable, user_home

if TYPE_CHECKING:
    from lmm3dp.teaching.collection import Collection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_skill_options(parser)
    add_recording_options(parser)
    add_import_options(parser, required=False)
    add = parser.add_argument
    add("--replay", type=Path, metavar="DIR", help="the old skills' demonstrations, if they moved")
    add("--recipe", type=Path, default=TEACHING_RECIPE, metavar="FILE", help="as train/teach.yaml")
    add("--steps", type=positive_int, metavar="N", help="in place of the recipe's")
    add("--yes", action="store_true", help="take the drafted skill file without asking")


def run(args: argparse.Namespace) -> int:
    try:
        return _teach(args)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(
            f"Teaching {args.skill} was interrupted. The finished demonstrations under "
            f"{user_home()} and the current checkpoint are untouched; run it again to go on."
        )
        raise


def _teach(args: argparse.Namespace) -> int:
    from lmm3dp.teaching import skill_file
    from lmm3dp.teaching.collection import Collection
    from lmm3dp.teaching.fine_tuning import fine_tune, lineage_of, teaching_recipe
    from lmm3dp_learning.demonstration import load_outline

    collection, arguments = Collection(args.skill), resolve(parse(args.arguments))
    collection.refuse_duplicate(args.more)
    settings = settings_of(arguments)
    name, history = collection.name, load_history()
    base = checkpoint_folder(arguments["checkpoint"])
    recipe, lineage = (
        teaching_recipe(base, args.recipe, args.steps),
        lineage_of(base, args.replay, None if args.more else collection.root),
    )

    _gather(collection, args, arguments)
    new = [folder for folder in collection.folders() if portable(folder) not in lineage.folders]
    if not new:
        raise bad_argument(
            f"{collection.root} holds no new demonstration. Add --source, --scripted or --from."
        )
    collection.review()
    outlines = [load_outline(folder) for folder in new]
    if args.more:
        skill_file.check_covered(name, [outline.instruction for outline in outlines])
    else:
        skill_file.confirm_draft(
            name, outlines, settings.robot.grip, ask=sys.stdin.isatty() and not args.yes
        )

    out = fine_tune(name, new, base, lineage, recipe, settings)
    if load_history() != history:
        raise Lmm3dpError(
            ErrorCode.BUSY, "The current checkpoint has changed meanwhile. Run `teach` again."
        )
    save_history(*history, Entry(folder=portable(out), skill="" if args.more else name))
    if not args.more:
        skill_file.install(name)
    print(f"Taught {name}. {out} is current; `./run checkpoints back` undoes that.")
    print("The skill itself has not run yet. Try it, with confirm:=true on a real arm.")
    return 0


def _gather(collection: "Collection", args: argparse.Namespace, arguments: dict[str, str]) -> None:
    if args.paths:
        from lmm3dp.teaching.importing import import_all

        import_all(collection, args.paths, args.say, args.topics, arguments)
    over_ros = args.human or args.attach or args.keep_bags or arguments["robot"] != "sim"
    if args.scripted and not over_ros:
        from lmm3dp_evaluation.scripted import find_task, record_task

        task = find_task(collection.sentence(args.say), arguments["kitchen"])
        record_task(settings_of(arguments), task, args.demos, collection.root)
    elif args.source or args.scripted:
        from lmm3dp.teaching.session import record

        record(collection, args)
