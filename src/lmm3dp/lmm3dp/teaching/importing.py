"""Brings bags and RLBench episodes into a skill's demonstrations, one at a time."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lmm3dp.launch_arguments import settings_of
from lmm3dp.teaching.collection import Collection
from lmm3dp_cameras.calibration import load_calibration
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.settings import Box
from lmm3dp_learning.bags import BAG_INDEX, BAG_SUFFIXES, read_bag
from lmm3dp_learning.demonstration import Demonstration, load_outline
from lmm3dp_learning.rlbench import EPISODE_FILE, read_episode
from lmm3dp_learning.topic_map import topic_map

_MARGIN = 0.1


def import_all(
    collection: Collection,
    paths: list[Path],
    say: str | None,
    topics_file: Path | None,
    arguments: dict[str, str],
) -> None:
    """Keeps the good ones, and then raises if any was refused."""
    settings, calibration = settings_of(arguments), Path(arguments["calibration"])
    topics = topic_map(settings, topics_file)
    links = load_calibration(calibration, settings) if arguments["calibration"] else None

    def read(source: Path) -> Demonstration:
        if (source / EPISODE_FILE).exists():
            sentence = None if say is None else collection.sentence(say)
            return read_episode(source, list(settings.cameras), sentence, settings.robot)
        return read_bag(source, collection.sentence(say), settings, topics, links)

    sources, refused = [source for path in paths for source in _sources(path)], 0
    for source in sources:
        try:
            demonstration = read(source)
        except Lmm3dpError as error:
            if error.code != ErrorCode.BAD_FILE or len(sources) == 1:
                raise
            print(error, file=sys.stderr)
            refused += 1
            continue
        if copy := collection.copy_of(demonstration):
            print(f"{source}: imported before, as {copy}")
        else:
            folder = collection.add(demonstration)
            print(f"{source}: {len(demonstration.steps)} keyframes, in {folder}")
    _offer_workspace(collection, settings.workspace)
    if refused:
        raise Lmm3dpError(
            ErrorCode.BAD_FILE,
            f"{refused} of {len(sources)} were refused. Any others are kept.",
        )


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
        print(f"As in: train --data {collection.root} --config {path}")


def _sources(path: Path) -> Iterator[Path]:
    if path.is_file() and path.suffix in BAG_SUFFIXES:
        yield path
        return
    patterns = (EPISODE_FILE, BAG_INDEX, *(f"*{suffix}" for suffix in BAG_SUFFIXES))
    folders = {file.parent for pattern in patterns for file in path.rglob(pattern)}
    if not folders:
        problem = "holds no ROS 2 bag and no RLBench episode" if path.exists() else "does not exist"
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"{path} {problem}.")
    for folder in sorted(folders):
        files = sorted(file for file in folder.iterdir() if file.suffix in BAG_SUFFIXES)
        # The parts of one bag are named after its folder, even if its index was never written.
        parts = any(re.fullmatch(rf"{re.escape(folder.name)}(_\d+)?", file.stem) for file in files)
        yield from [folder] if parts or not files or (folder / BAG_INDEX).exists() else files
