"""Gives a skill weights of its own, in a copy of a checkpoint that is otherwise the same."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

import numpy as np

from lmm3dp.teaching.held_out import held_out_of, require_learnt
from lmm3dp.training_inputs import Shown, encode
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage
from lmm3dp_core.files import portable, user_home, write_atomically
from lmm3dp_core.geometry import Array
from lmm3dp_core.repertoire import specialist_for
from lmm3dp_core.specialists import (
    SKILL_FILE,
    SPECIALISTS_FOLDER,
    SPECIALTY_FILE,
    Specialty,
    specialists_of,
)
from lmm3dp_learning.demonstration import Outline, load_outline
from lmm3dp_learning.fit import find_landmarks
from lmm3dp_learning.recipe import Recipe
from lmm3dp_learning.stroke_learning import learn_strokes
from lmm3dp_learning.training import make_accelerator, train_policy
from lmm3dp_perception.scene_reader import READER_FILE
from lmm3dp_perception.weights import GENERAL_FOLDER, POLICY_FILE, Weights
from lmm3dp_policy.stroke_book import STROKES_FILE

_FAR, _SAME_WAY = 0.11, 0.03  # metres
_MOST = 0.7
_PAINT_SHARE = 0.12  # a stroke often goes to what has no height
SPECIALIST_FILES = (POLICY_FILE, STROKES_FILE, SKILL_FILE, SPECIALTY_FILE)


def specialise(
    name: str, shown: Shown, base: Path, recipe: Recipe, skill_file: Path, keep_reader: bool
) -> Path:
    """The new checkpoint's folder. Raises if the skill is not learnt."""
    unseen, outlines = held_out_of(shown.folders), {f: load_outline(f) for f in shown.folders}
    strokes = learn_strokes(each for folder, each in outlines.items() if folder not in unseen)
    for entry in strokes.strokes:
        print(f"{entry}.")
    remembered = {each.keyframe for each in strokes.returns}
    sought = tuple(each for each in far_keyframes(outlines.values()) if each not in remembered)
    policy = recipe.policy.model_copy(update={"from_first_look": sought})
    field = recipe.field.model_copy(update={"paint_share": _PAINT_SHARE})
    recipe = recipe.model_copy(update={"policy": policy, "field": field})
    cached = dict(zip(shown.folders, encode([shown], recipe), strict=True))
    out = output_folder(name, base, recipe, list(cached.values()))
    own = out / SPECIALISTS_FOLDER / name
    if not (own / POLICY_FILE).exists():
        trained = [path for folder, path in cached.items() if folder not in unseen]
        train_policy(trained, recipe, own, make_accelerator(), base)
    held_out = [cached[folder] for folder in unseen]
    require_learnt(own, held_out, recipe)
    landmarks = find_landmarks(own, held_out, recipe)
    for number in landmarks:
        print(f"It will not start unless it sees where keyframe {number} goes.")

    strokes.store_in(own)
    _copy(skill_file, own / SKILL_FILE)
    sentences = tuple(sorted({each.instruction for each in outlines.values()}))
    folders = tuple(map(portable, shown.folders))
    Specialty(sentences=sentences, folders=folders, landmarks=landmarks).save(own / SPECIALTY_FILE)
    carry_over(base, out, name, sentences, keep_reader)
    if (base / LINEAGE_FILE).exists():
        Lineage.load(base / LINEAGE_FILE).save(out / LINEAGE_FILE)
    for file in (STROKES_FILE, POLICY_FILE):
        _copy(base / file, out / file)
    return out


def far_keyframes(takes: Collection[Outline]) -> tuple[int, ...]:
    """The numbers of those that most takes have well to one side of the one before.

    A move that is the same in most takes, as in a push straight ahead, has no goal to look for.
    """
    ways = defaultdict(list)
    for take in takes:
        for number, (before, keyframe) in enumerate(pairwise(take.keyframes), start=1):
            way = (keyframe.pose.position - before.pose.position)[:2]
            if np.hypot(*way) > _FAR:
                ways[number].append(way)
    far = (number for number in sorted(ways) if 2 * len(ways[number]) > len(takes))
    return tuple(number for number in far if not _are_alike(ways[number]))


def _are_alike(ways: list[Array]) -> bool:
    off = np.linalg.norm(ways - np.median(ways, axis=0), axis=1)
    return len(ways) > 2 and bool(np.mean(off < _SAME_WAY) >= _MOST)


def output_folder(name: str, base: Path, recipe: Recipe, cached: list[Path]) -> Path:
    """The same inputs give the same folder, in which an interrupted run goes on."""
    digests = (Weights(each / POLICY_FILE).digest for each in (base, *specialists_of(base)))
    inputs = (*digests, recipe, [path.name for path in cached])
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]
    return user_home() / "checkpoints" / f"{name}-{key}"


def carry_over(
    base: Path, out: Path, name: str, sentences: Collection[str], keep_reader: bool
) -> None:
    """What teaching these sentences under this name leaves as it is."""
    replaced = {specialist_for(base, each) for each in sentences}
    files = [base / GENERAL_FOLDER / POLICY_FILE]
    if keep_reader:
        files.append(base / READER_FILE)
    for folder in specialists_of(base):
        if folder.name == name or folder in replaced:
            print(f"This takes the place of the checkpoint's own {folder.name}.")
        else:
            files += (folder / file for file in SPECIALIST_FILES)
    for file in files:
        _copy(file, out / file.relative_to(base))


def _copy(source: Path, target: Path) -> None:
    if source.exists():
        write_atomically(target, source.read_bytes())
