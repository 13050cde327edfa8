"""Train a checkpoint: from the scripted demonstrator, or from a folder of demonstrations."""

import argparse
from pathlib import Path

from lmm3dp.arguments import positive_int
from lmm3dp.paths import DEFAULT_RECIPE, SETTINGS, SHIPPED_CHECKPOINT
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage, load_history
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import load_yaml, portable, user_home, write_atomically
from lmm3dp_core.settings import Settings, load_settings

FIT_SAMPLE = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="default: $LMM3DP_HOME/checkpoints/trained")
    add(
        "--recipe",
        type=Path,
        default=DEFAULT_RECIPE,
        metavar="FILE",
        help="default: config/train/default.yaml",
    )
    add("--config", type=Path, default=SETTINGS, metavar="FILE", help="the robot cell's settings")
    add("--steps", type=positive_int, metavar="N", help="in place of the recipe's")
    add("--without", choices=("dino", "pointnext", "votes"), help="leave a part out, to ablate it")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--demos", type=positive_int, default=10, metavar="N", help="scripted ones a task (10)")
    source("--data", type=Path, metavar="DIR", help="train on the demonstrations under DIR")
    add("--kitchen", metavar="NAME", help="scripted ones from this kitchen only")
    add("--start-from", type=Path, metavar="DIR", help="a checkpoint to go on training")
    add("--scene-reader", action="store_true", help="train that too, not copy the shipped one")


def run(args: argparse.Namespace) -> int:
    from lmm3dp_learning.feature_cache import cache_features
    from lmm3dp_learning.fit import describe_fit, measure_fit
    from lmm3dp_learning.recipe import Recipe
    from lmm3dp_learning.training import make_accelerator, train_policy

    settings, recipe = load_settings(SETTINGS, args.config), load_yaml(args.recipe, Recipe)
    recipe = recipe.model_copy(update={"steps": args.steps or recipe.steps})
    if args.without:
        recipe = recipe.without(args.without)
    out = args.out or user_home() / "checkpoints" / "trained"
    if portable(out) in (entry.folder for entry in load_history()):
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            f"{out} is the current checkpoint, or one to go back to. Give another --out.",
        )
    accelerator = make_accelerator()
    with accelerator.local_main_process_first():
        folders = _demonstrations(args, settings)
        cached = cache_features(folders, recipe, settings, user_home() / "cache")
    if accelerator.is_main_process:
        # First, so that a folder that cannot be written is found before the long part.
        _provide_scene_reader(out, settings, args.scene_reader)
    train_policy(cached, recipe, out, accelerator, args.start_from)
    if accelerator.is_main_process:
        _lineage(args, folders).save(out / LINEAGE_FILE)
        sample = cached[:: -(-len(cached) // FIT_SAMPLE)]
        print(f"Trained on {len(folders)} demonstrations. Use it with checkpoint:={out}")
        print(
            f"Its fit to {len(sample)} of them: {describe_fit(measure_fit(out, sample, recipe))}."
        )
    accelerator.end_training()
    return 0


def _lineage(args: argparse.Namespace, folders: list[Path]) -> Lineage:
    """With that of the checkpoint that it started from."""
    earlier = args.start_from and args.start_from / LINEAGE_FILE
    base = Lineage.load(earlier) if earlier and earlier.exists() else Lineage()
    if args.data:
        joined = dict.fromkeys([*base.folders, *map(portable, folders)])
        return base.model_copy(update={"folders": tuple(joined)})
    kitchen = args.kitchen if not base.scripted or base.kitchen == args.kitchen else None
    return Lineage(scripted=max(args.demos, base.scripted), kitchen=kitchen, folders=base.folders)


def _demonstrations(args: argparse.Namespace, settings: Settings) -> list[Path]:
    if args.data is None:
        from lmm3dp_evaluation.scripted import record_scripted

        root = user_home() / "demonstrations" / "scripted"
        return record_scripted(settings, args.demos, root, args.kitchen)

    from lmm3dp_learning.demonstration import INDEX_FILE, find_demonstrations

    folders = list(find_demonstrations(args.data))
    if not folders:
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"No folder under {args.data} holds a {INDEX_FILE}.")
    return folders


def _provide_scene_reader(out: Path, settings: Settings, train: bool) -> None:
    from lmm3dp_perception.scene_reader import READER_FILE

    if train:
        from lmm3dp.reader_training import make_scene_reader

        make_scene_reader(settings, out)
    elif not (out / READER_FILE).exists():
        write_atomically(out / READER_FILE, (SHIPPED_CHECKPOINT / READER_FILE).read_bytes())
