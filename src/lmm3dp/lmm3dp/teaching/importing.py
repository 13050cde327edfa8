"""Brings bags and the episodes of other formats into a skill's demonstrations, one at a time."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from lmm3dp.launch_arguments import calibration_file, settings_of
from lmm3dp.teaching.collection import Collection
from lmm3dp_cameras.calibration import Placement, load_calibration
from lmm3dp_core.advice import command
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.settings import Box
from lmm3dp_evaluation.libero.human import HDF5_SUFFIXES, human_episodes
from lmm3dp_learning.bag_files import INDEX, SUFFIXES, bags_in
from lmm3dp_learning.bags import read_bag
from lmm3dp_learning.demonstration import load_outline
from lmm3dp_learning.lerobot.feature_map import feature_map
from lmm3dp_learning.lerobot.names import INFO_FILE
from lmm3dp_learning.physics import Inspection, Take
from lmm3dp_learning.rlbench import EPISODE_FILE, read_episode
from lmm3dp_learning.scratch import sweep
from lmm3dp_learning.topic_map import topic_map
from lmm3dp_planner.forms import normalised, printable

_MARGIN = 0.1


def import_all(
    collection: Collection,
    paths: list[Path],
    say: str | None,
    topics_file: Path | None,
    arguments: dict[str, str],
    features_file: Path | None = None,
) -> None:
    """Keeps the good ones, and then raises if any was refused."""
    settings = settings_of(arguments)
    topics, placements = topic_map(settings, topics_file), given_calibration(arguments)

    def read(source: Path) -> Take:
        if not (source / EPISODE_FILE).exists():
            return read_bag(source, collection.sentence(say), settings, topics, placements)
        sentence = None if say is None else collection.sentence(say)
        shown = read_episode(source, list(settings.cameras), sentence, settings.robot)
        inspection = Inspection(shown, settings.robot)
        if inspection.refusal:
            raise Lmm3dpError(ErrorCode.BAD_FILE, f"Cannot use {source}: {inspection.refusal}.")
        unused = ("an episode has its own cameras' poses, so the calibration file is not used",)
        return Take(shown, unused * bool(placements) + inspection.doubts)

    def parts(source: Path) -> Iterator[tuple[str, Callable[[], Take]]]:
        if _is_hdf5(source):
            for human in human_episodes(source):
                told = collection.sentence((human.instruction or None) if say is None else say)
                yield str(human), partial(human.take, told, settings.robot)
            return
        if not (source / INFO_FILE).exists():
            yield str(source), partial(read, source)
            return
        from lmm3dp_learning.lerobot.importing import Importer

        importer = Importer(source, settings, feature_map(settings, features_file), placements)
        for episode in importer.episodes():
            own = normalised(printable(episode.task))
            sentence = own if say is None else collection.sentence(say)
            yield f"{source}, episode {episode.number}", partial(importer.take, episode, sentence)

    sources, refused = (
        [part for path in paths for each in _sources(path) for part in parts(each)],
        0,
    )
    sweep(collection.root)
    for source, read_take in sources:
        try:
            take = read_take()
        except Lmm3dpError as error:
            if error.code != ErrorCode.BAD_FILE or len(sources) == 1:
                raise
            print(error, file=sys.stderr)
            refused += 1
            continue
        if copy := collection.copy_of(take.demonstration):
            drop = command("review", collection.name, "--drop", copy.name)
            print(f"{source}: imported before, as {copy}. To read it anew, first run {drop}.")
        else:
            folder = collection.add(take.demonstration)
            print(f"{source}: {len(take.demonstration.steps)} keyframes, in {folder}", flush=True)
            print_notes(take)
    _offer_workspace(collection, settings.workspace)
    if refused:
        raise Lmm3dpError(
            ErrorCode.BAD_FILE,
            f"{refused} of {len(sources)} were refused. Any others are kept.",
        )


def given_calibration(arguments: dict[str, str]) -> dict[str, Placement]:
    """Empty if there is none. A real robot's default file need not be on this machine."""
    path, usual = Path(arguments["calibration"]), calibration_file(arguments | {"calibration": ""})
    is_default = arguments["robot"] == "franka" and path == usual.absolute()
    if not arguments["calibration"] or (is_default and not path.exists()):
        return {}
    return load_calibration(path, settings_of(arguments), whole=False)


def print_notes(take: Take) -> None:
    for note in take.notes:
        print(f"  Warning: {note}.", file=sys.stderr, flush=True)


def _offer_workspace(collection: Collection, box: Box) -> None:
    """Another lab's keyframes may lie outside it, and training would refuse them."""
    outlines = map(load_outline, collection.folders())
    points = np.array([each.pose.position for outline in outlines for each in outline.keyframes])
    if len(points) and not box.contains(points).all():
        low = np.minimum(box.low, points.min(axis=0) - _MARGIN).round(2).tolist()
        high = np.maximum(box.high, points.max(axis=0) + _MARGIN).round(2).tolist()
        path = collection.root / "workspace.yaml"
        write_atomically(path, f"workspace: {{low: {low}, high: {high}}}\n".encode())
        print(f"Some keyframes are outside the workspace. These settings widen it: {path}")
        print(f"As in {command('train', '--data', collection.root, '--config', path)}")


def _is_hdf5(path: Path) -> bool:
    return path.suffix.lower() in HDF5_SUFFIXES and path.is_file()


def _sources(path: Path) -> Iterator[Path]:
    if _is_hdf5(path) or (path.is_file() and path.suffix in SUFFIXES):
        yield path
        return
    patterns = (EPISODE_FILE, INDEX, *(f"*{suffix}" for suffix in SUFFIXES))
    folders = {file.parent for name in patterns for file in path.rglob(name) if file.is_file()}
    folders |= {file.parents[1] for file in path.rglob(INFO_FILE)}
    # Beside other recordings, an HDF5 file is some other tool's, and must not stop their import.
    files = [] if folders else sorted(filter(_is_hdf5, path.rglob("*")))
    yield from files
    if not (folders or files):
        problem = (
            f"holds no ROS bag, RLBench episode, LeRobot data set ({INFO_FILE}) or HDF5 file"
            if path.exists()
            else "does not exist"
        )
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"{path} {problem}.")
    for folder in sorted(folders):
        yield from bags_in(folder) or [folder]
