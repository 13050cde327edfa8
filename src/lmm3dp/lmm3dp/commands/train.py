"""Train a checkpoint: from the scripted demonstrator, or from a folder of demonstrations."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from lmm3dp.arguments import add_kitchen_option, positive_int
from lmm3dp.launch_arguments import bad_argument
from lmm3dp.paths import SETTINGS, SHIPPED_CHECKPOINT, checkpoint_folder
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage, load_history, own_checkpoint, scope_of
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import load_yaml, portable, user_home, write_atomically
from lmm3dp_core.kitchen_folder import CHECKPOINT_FOLDER, DEFAULT_KITCHENS, is_kitchen
from lmm3dp_core.kitchen_settings import layered_settings, simulated_settings
from lmm3dp_evaluation.environments import BENCHMARKS, open_environment
from lmm3dp_evaluation.libero.names import USUAL_STEPS, refuse_held_out

if TYPE_CHECKING:
    from lmm3dp.training_inputs import Shown
    from lmm3dp_learning.recipe import Recipe

FIT_SAMPLE = 50
GENERAL_SCENES = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="default: your kitchen's checkpoint/ if it has none yet, "
        "else $LMM3DP_HOME/checkpoints/trained",
    )
    add(
        "--recipe",
        type=Path,
        metavar="FILE",
        help="default: config/train/default.yaml, as the kitchen's recipe.yaml changes it",
    )
    add("--config", type=Path, metavar="FILE", help="the robot cell's settings")
    add("--steps", type=positive_int, metavar="N", help="in place of the recipe's")
    add("--without", choices=("dino", "pointnext", "votes"), help="leave a part out, to ablate it")
    source = parser.add_mutually_exclusive_group().add_argument
    source("--demos", type=positive_int, default=10, metavar="N", help="scripted ones a task (10)")
    source("--data", type=Path, metavar="DIR", help="train on the demonstrations under DIR")
    source(
        "--general",
        type=positive_int,
        nargs="?",
        const=GENERAL_SCENES,
        metavar="SCENES",
        help=f"train the general policy, on so many scenes of generated shapes ({GENERAL_SCENES})",
    )
    add_kitchen_option(parser)
    add(
        "--suite",
        type=str.lower,
        nargs="+",
        choices=list(BENCHMARKS),
        metavar="NAME",
        help=f"an outside benchmark's tasks, of one or more of {', '.join(USUAL_STEPS)}",
    )
    add(
        "--recall", action="store_true", help="keep the demonstrations' keyframes; train no network"
    )
    add("--start-from", type=Path, metavar="DIR", help="a checkpoint to go on training")
    add("--scene-reader", action="store_true", help="train that too, not copy the shipped one")
    add(
        "--whole",
        action="store_true",
        help="train all that the shipped checkpoint has: the scene reader, pour and wipe too",
    )


def run(args: argparse.Namespace) -> int:
    from lmm3dp.training_inputs import encode, kitchen_recipe, scripted_in
    from lmm3dp.training_stages import Stages
    from lmm3dp.whole_training import add_shipped_specialists
    from lmm3dp_learning.demonstration import load_outline
    from lmm3dp_learning.fit import describe_fit, measure_fit
    from lmm3dp_learning.recipe import Recipe
    from lmm3dp_learning.stroke_learning import learn_strokes
    from lmm3dp_learning.training import make_accelerator, train_policy
    from lmm3dp_perception.scene_reader import READER_FILE
    from lmm3dp_perception.weights import POLICY_FILE, Weights
    from lmm3dp_policy.recall.acts import holds_recall

    if args.whole and (args.kitchen or args.suite or args.data or args.general or args.recall):
        raise bad_argument(
            "--whole trains in both toy kitchens, so it takes no --kitchen, --suite, --data, "
            "--general or --recall."
        )
    if args.general:
        return _train_general(args)
    names, folder = _environments(args)
    if args.recall:
        return _keep_for_recall(args, names, folder)
    toy = set(names) <= set(DEFAULT_KITCHENS)
    if args.scene_reader and not toy:
        raise bad_argument("--scene-reader is for the two toy kitchens. Others need none.")
    recipe = load_yaml(args.recipe, Recipe) if args.recipe else Recipe(**kitchen_recipe(folder))
    times = len(names) if args.suite and not args.recipe else 1  # a suite's recipe is for one
    recipe = recipe.model_copy(update={"steps": args.steps or times * recipe.steps})
    if args.start_from:
        recipe = recipe.continuing(Weights(args.start_from / POLICY_FILE))
    if args.without:
        recipe = recipe.without(args.without)
    out = _checked_out(args.out, None if toy else folder)
    if holds_recall(out):
        raise bad_argument(f"{out} holds a checkpoint of --recall. Give another --out.")
    if folder and args.kitchen and not args.data:
        _check_kitchen(folder, args.config)
    accelerator = make_accelerator()
    if args.whole and accelerator.num_processes > 1:
        raise bad_argument("--whole runs in one process, so start it without Accelerate.")
    with accelerator.local_main_process_first():
        shown = [_data(args, folder)] if args.data else scripted_in(names, args.demos, args.config)
        folders = [each for group in shown for each in group.folders]
        recipe = _with_cameras(recipe, folders, args.start_from)
        strokes = learn_strokes(map(load_outline, folders), args.start_from)
        cached = encode(shown, recipe)
    stages = Stages(out, (recipe, args.start_from, args.scene_reader or args.whole, cached))
    if accelerator.is_main_process and toy and not stages.has_finished("reader"):
        # First, so that a folder that cannot be written is found before the long part.
        _provide_scene_reader(out / READER_FILE, args)
        stages.finish("reader")
    if not stages.has_finished("policy"):
        train_policy(cached, recipe, out, accelerator, args.start_from)
    if accelerator.is_main_process:
        stages.finish("policy")
        if not toy:  # an earlier training in this folder may have left one
            (out / READER_FILE).unlink(missing_ok=True)
        strokes.store_in(out)
        _lineage(args, names, folders).save(out / LINEAGE_FILE)
        if args.whole:
            add_shipped_specialists(out, args.config)
        stages.forget()
        sample = cached[:: -(-len(cached) // FIT_SAMPLE)]
        print(f"Trained on {len(folders)} demonstrations. {_how_to_use(out, folder)}")
        print(
            f"Its fit to {len(sample)} of them: {describe_fit(measure_fit(out, sample, recipe))}."
        )
    accelerator.end_training()
    return 0


def _keep_for_recall(args: argparse.Namespace, names: tuple[str, ...], folder: Path | None) -> int:
    from lmm3dp.training_inputs import scripted_in
    from lmm3dp_core.parallel import parallel_map
    from lmm3dp_learning.intake import check_demonstrations
    from lmm3dp_learning.recollection import recollect
    from lmm3dp_perception.weights import POLICY_FILE
    from lmm3dp_policy.recall.acts import save_acts

    if args.recipe or args.steps or args.without or args.start_from or args.scene_reader:
        raise bad_argument("--recall trains no network, so it takes none of a network's options.")
    out = args.out or user_home() / "checkpoints" / "recall"
    if (out / POLICY_FILE).exists():
        raise bad_argument(f"{out} holds a network. Give another --out.")
    shown = [_data(args, folder)] if args.data else scripted_in(names, args.demos, args.config)
    for group in shown:
        check_demonstrations(group.folders, group.settings)
    jobs = [(each, group.settings) for group in shown for each in group.folders]
    results = parallel_map(recollect, jobs, "Keeping")
    for problem in (each for each in results if isinstance(each, str)):
        print(problem, file=sys.stderr)
    if not (kept := [each for each in results if not isinstance(each, str)]):
        raise Lmm3dpError(ErrorCode.BAD_FILE, "No demonstration suits --recall; train a network.")
    save_acts([act for acts in kept for act in acts], out)
    print(f"Kept {len(kept)} of {len(jobs)} demonstrations. Use them with policy:={out}")
    return 0


def _train_general(args: argparse.Namespace) -> int:
    from lmm3dp.general_training import train_general

    if args.recall:
        raise bad_argument("Give --general or --recall, not both.")
    if args.kitchen or args.suite or args.scene_reader:
        raise bad_argument("--general serves every kitchen, so it takes none, and no reader.")
    out = args.out or user_home() / "checkpoints" / "general"
    train_general(
        args.general, out, args.recipe, args.config, args.steps, args.without, args.start_from
    )
    return 0


def _environments(args: argparse.Namespace) -> tuple[tuple[str, ...], Path | None]:
    """Their names, and the folder of the first that was named."""
    if args.kitchen and args.suite:
        raise bad_argument("Give --kitchen or --suite, not both.")
    if not (args.kitchen or args.suite):
        return DEFAULT_KITCHENS, None
    environments = list(map(open_environment, args.suite or [args.kitchen]))
    names = tuple(dict.fromkeys(each.name for each in environments))
    for name in names:
        refuse_held_out(name)
    return names, environments[0].folder


def _check_kitchen(folder: Path, config: Path | None) -> None:
    from lmm3dp_evaluation.kitchen_check.stages import refuse_faulty

    if is_kitchen(folder):  # an outside benchmark may be named, too
        refuse_faulty(folder, simulated_settings(SETTINGS, None, folder, config))


def _checked_out(named: Path | None, folder: Path | None) -> Path:
    """A kitchen's own checkpoint is replaced only if it is named."""
    kitchen = folder if folder and is_kitchen(folder) else None
    vacant = kitchen / CHECKPOINT_FOLDER if kitchen and not own_checkpoint(kitchen) else None
    out, history = named or vacant or user_home() / "checkpoints" / "trained", load_history()
    kept = [entry.folder for entry in history]
    if kitchen and not vacant and any(entry.kitchen == scope_of(kitchen) for entry in history):
        kept.append(portable(kitchen / CHECKPOINT_FOLDER))
    if portable(out) in kept:
        raise bad_argument(
            f"{out} is the current checkpoint, or one to go back to. Give another --out."
        )
    return out


def _data(args: argparse.Namespace, folder: Path | None) -> "Shown":
    from lmm3dp.training_inputs import Shown
    from lmm3dp_learning.demonstration import INDEX_FILE, find_demonstrations

    settings = layered_settings(SETTINGS, None, folder, args.config)
    if not (folders := list(find_demonstrations(args.data))):
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"No folder under {args.data} holds a {INDEX_FILE}.")
    return Shown(folders, settings)


def _with_cameras(recipe: "Recipe", folders: list[Path], start_from: Path | None) -> "Recipe":
    """Those of the demonstrations, unless the recipe or the starting checkpoint has chosen."""
    from lmm3dp_learning.intake import camera_grids
    from lmm3dp_perception.config import FieldConfig
    from lmm3dp_perception.weights import POLICY_FILE, Weights

    if "grids" in recipe.field.model_fields_set:
        return recipe
    grids = camera_grids(folders)
    if start_from:
        earlier = Weights(start_from / POLICY_FILE).config("field", FieldConfig).grids
        grids = earlier if earlier.keys() <= grids.keys() else grids
    return recipe.model_copy(update={"field": recipe.field.model_copy(update={"grids": grids})})


def _lineage(args: argparse.Namespace, names: tuple[str, ...], folders: list[Path]) -> Lineage:
    """With that of the checkpoint that it started from."""
    earlier = args.start_from and args.start_from / LINEAGE_FILE
    base = Lineage.load(earlier) if earlier and earlier.exists() else Lineage()
    if args.data:
        joined = dict.fromkeys([*base.folders, *map(portable, folders)])
        return base.model_copy(update={"folders": tuple(joined)})
    return Lineage(
        scripted=max(args.demos, base.scripted),
        environments=tuple(dict.fromkeys([*base.environments, *names])),
        folders=base.folders,
    )


def _provide_scene_reader(path: Path, args: argparse.Namespace) -> None:
    if args.scene_reader or args.whole:
        from lmm3dp.reader_training import make_scene_reader

        make_scene_reader(layered_settings(SETTINGS, None, None, args.config), path.parent)
    elif not path.exists():
        write_atomically(path, (SHIPPED_CHECKPOINT / path.name).read_bytes())


def _how_to_use(out: Path, folder: Path | None) -> str:
    if folder and checkpoint_folder(None, folder).resolve() == out.resolve():
        return f"{out} is used there unless another is named."
    if folder and not is_kitchen(folder):
        return f"Score it with eval --checkpoint {out}"
    return f"Use it with checkpoint:={out}"
