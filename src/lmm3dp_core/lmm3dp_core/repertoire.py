"""The sentences that a checkpoint was trained on. Given others, it would act, and wrongly."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pydantic
import safetensors

from lmm3dp_core.advice import command
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import read_yaml, user_home
from lmm3dp_core.kitchen_folder import SCENE_FILE, THINGS_FILE, kitchen_folder
from lmm3dp_core.scene import COUNTER
from lmm3dp_core.specialists import SPECIALTY_FILE, Specialty, specialists_of
from lmm3dp_core.wordings import reword, scripted_sentence

Rewordings = dict[str, list[str]]
Key = tuple[str, ...]

# These mean the phrase, whatever the recipe was. Version 1 stored none.
_SYNONYMS = {
    "grasp": "pick up|pick|grab|grip|take|get|fetch|hold|lift|lift up",
    "place": "put|put down|set|set down|drop|lay|leave|move",
    "it": "this|that|the object",
    "in the": "into the|inside the",
    "on the": "onto the",
    "open": "pull open|pull out|pull|slide open|slide out|swing open|open up",
    "close": "shut|push in|push shut|push closed|slide shut|slide in|swing shut",
    "turn": "switch",
    "counter": "table|worktop|countertop",
    "stove": "hob",
    "faucet": "tap|water",
    "milk": "milk carton",
    "pan": "frying pan",
    "starfruit": "star fruit",
    "cabinet": "cupboard|cabinet door",
}
_FILLERS = {"the", "a", "an", "please"}
_PARTICLES = {"up", "down", "on", "off", "in", "out", "open", "shut", "closed"}


class _Recipe(pydantic.BaseModel):
    rewordings: Rewordings = {}


class _Demonstration(pydantic.BaseModel):
    instruction: str


@dataclass(frozen=True)
class Repertoire:
    """With no sentences it is not known, and then nothing is refused."""

    sentences: tuple[str, ...] = ()
    meanings: Mapping[Key, str] = field(default_factory=dict)  # the sentence of each wording
    of_held_objects: frozenset[Key] = frozenset()  # these name the object in place of "it"
    sole_meanings: Mapping[Key, str] = field(default_factory=dict)  # of either, if it has but one

    def as_shown(self, instruction: str) -> str:
        """The sentence that it rewords: a network may not know a synonym that it never saw."""
        return self.sole_meanings.get(_key(instruction), instruction)

    def means(self, instruction: str, sentence: str) -> bool:
        key = _key(instruction)
        return key == _key(sentence) or self.meanings.get(key) == sentence

    def require(self, instruction: str, holding: bool = False) -> None:
        key = _key(instruction)
        if not self.sentences or key in self.meanings or (holding and key in self.of_held_objects):
            return
        known = {word for wording in self.meanings for word in wording}
        new = ", ".join(repr(word) for word in dict.fromkeys(key) if word not in known)
        (nearest,) = difflib.get_close_matches(instruction.lower(), self.sentences, 1, cutoff=0)
        raise Lmm3dpError(
            ErrorCode.SKILL_MISSING,
            f"The checkpoint was not trained on {instruction!r}{f', nor on {new}' * bool(new)}. "
            f"The nearest that it knows is {nearest!r}. Teach it with "
            f"{command('teach', 'new_skill', '--say', instruction, '--source', 'browser')}, or "
            "with the name of the skill that has this step and --more.",
        )


def load_repertoire(checkpoint: Path) -> Repertoire:
    """From the kitchens and the demonstrations that it names, if they are all to be found."""
    if (file := checkpoint / SPECIALTY_FILE).is_file():
        return _load_specialist(checkpoint, file.stat().st_ctime_ns)
    file = checkpoint / LINEAGE_FILE
    shared = _load(checkpoint, file.stat().st_ctime_ns) if file.is_file() else Repertoire()
    apart = [load_repertoire(each) for each in specialists_of(checkpoint)]
    if not (shared.sentences and apart):
        return shared
    sentences = tuple(dict.fromkeys(s for each in (shared, *apart) for s in each.sentences))
    meanings = {key: s for each in (shared, *apart) for key, s in each.meanings.items()}
    return replace(shared, sentences=sentences, meanings=meanings)


def specialist_for(checkpoint: Path, instruction: str) -> Path | None:
    """The folder of the one that was shown these words, if any was."""
    key = _key(instruction)
    knowing = (each for each in specialists_of(checkpoint) if key in load_repertoire(each).meanings)
    return next(knowing, None)


@lru_cache(maxsize=64)
def _load_specialist(folder: Path, _changed: int) -> Repertoire:
    sentences, recipe = Specialty.of(folder).sentences, {}
    with suppress(OSError, ValueError):  # whatever loads the weights names their damage
        recipe = _recipe_rewordings(folder)
    return _of(sentences, recipe, {})


@lru_cache(maxsize=4)
def _load(checkpoint: Path, _changed: int) -> Repertoire:
    try:
        lineage = Lineage.load(file := checkpoint / LINEAGE_FILE)
        if not lineage.scripted and json.loads(file.read_bytes()).get("format_version") == 1:
            return Repertoire()  # after `teach --replay`, it ran more than its folders show
        kitchens = [kitchen_folder(name) for name in lineage.environments]
        scripted = [each.lower() for folder in kitchens for each in _scripted(folder)]
        sentences = tuple(dict.fromkeys([*scripted, *_recorded(lineage.folders)]))
        recipe, described = _recipe_rewordings(checkpoint), _described(kitchens)
    except (Lmm3dpError, OSError, ValueError, LookupError, TypeError, AttributeError):
        return Repertoire()
    return _of(sentences, recipe, described)


def _of(sentences: tuple[str, ...], recipe: Rewordings, described: Rewordings) -> Repertoire:
    synonyms = {phrase: others.split("|") for phrase, others in _SYNONYMS.items()}
    reworded = [
        (key, sentence)
        for sentence in sentences
        for key in _keys([sentence], recipe) | _keys(reword(sentence, described), synonyms)
    ]
    objects = [each.removeprefix("grasp ") for each in sentences if each.startswith("grasp ")]
    of_placing = {phrase: synonyms[phrase] for phrase in ("place", "in the", "on the")}
    named = [
        (key, sentence)
        for sentence in sentences
        if sentence.startswith("place it ")
        for key in _keys([sentence.replace(" it ", f" {name} ", 1) for name in objects], of_placing)
    ]
    return Repertoire(
        sentences, dict(reworded), frozenset(dict(named)), _sole_meanings([*reworded, *named])
    )


def _sole_meanings(pairs: Iterable[tuple[Key, str]]) -> dict[Key, str]:
    """What "the bowl" means is left to the network, which sees the bowl that is there."""
    meanings = defaultdict[Key, set[str]](set)
    for key, sentence in pairs:
        meanings[key].add(sentence)
    return {key: sentences.pop() for key, sentences in meanings.items() if len(sentences) == 1}


def _keys(sentences: Iterable[str], rewordings: Rewordings) -> frozenset[Key]:
    return frozenset(_key(each) for text in sentences for each in reword(text, rewordings))


def _key(text: str) -> Key:
    """Its words in order, with "pick the milk up" as "pick up milk"."""
    words = [each for each in re.findall(r"[^\W_]+", text.lower()) if each not in _FILLERS]
    if len(words) > 2 and words[-1] in _PARTICLES:
        words.insert(1, words.pop())
    elif "down" in words[2:]:
        words.insert(1, words.pop(words.index("down")))
    return tuple(words)


def _scripted(kitchen: Path) -> Iterator[str]:
    """What the demonstrator shows in a kitchen."""
    scene = read_yaml(kitchen / SCENE_FILE)
    objects, places, fixtures = (scene.get(key, {}) for key in ("objects", "places", "fixtures"))
    yield scripted_sentence("place", COUNTER, surface=True)
    for name, kind in objects.items():
        options: dict[str, Any] = kind if isinstance(kind, dict) else {}
        if not options.get("toy"):
            yield scripted_sentence("grasp", name)
        if options.get("bowl"):
            yield scripted_sentence("place", name)
    for name, place in places.items():
        yield scripted_sentence("place", name, place.get("surface", False))
    for name, states in fixtures.items():
        for state in () if name in scene.get("left_to_teach", ()) else states:
            yield scripted_sentence(state, name)


def _recorded(folders: Iterable[str]) -> Iterator[str]:
    """Single ones may have been dropped. With all of a skill's gone, its words are not known."""
    files = [user_home() / folder / "demonstration.json" for folder in folders]
    left = [file for file in files if file.exists()]
    for gone in {file.parents[1] for file in files} - {file.parents[1] for file in left}:
        raise FileNotFoundError(gone)
    texts = (file.read_text("utf-8-sig") for file in left)
    return (_Demonstration.model_validate_json(text).instruction for text in texts)


def _recipe_rewordings(checkpoint: Path) -> Rewordings:
    try:
        with safetensors.safe_open(checkpoint / "policy.safetensors", "np") as file:
            return _Recipe.model_validate_json(
                (file.metadata() or {}).get("recipe", "{}")
            ).rewordings
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error


def _described(kitchens: list[Path]) -> Rewordings:
    """Each thing by its last word, with up to two of its adjectives: "the left red drawer"."""
    described: Rewordings = {}
    for file in filter(Path.exists, (folder / THINGS_FILE for folder in kitchens)):
        for name, thing in read_yaml(file).get("things", {}).items():
            noun, given = _spoken(name).split()[-1], thing.get("adjectives", [])
            words = [given] if isinstance(given, str) else given
            pairs = [f"{first} {second}" for first in words for second in words if first != second]
            described[_spoken(name)] = [noun, *(f"{each} {noun}" for each in (*words, *pairs))]
    return described


def _spoken(name: str) -> str:
    return name.lower().replace("_", " ")
