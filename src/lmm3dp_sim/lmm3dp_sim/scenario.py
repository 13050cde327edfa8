"""Scenario files: a starting scene, an instruction, and what should hold afterwards."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import (
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveInt,
    RootModel,
    Tag,
    field_validator,
    model_validator,
)

from lmm3dp_core.errors import Lmm3dpError, unknown_name
from lmm3dp_core.files import StrictModel, load_yaml_documents, validated
from lmm3dp_core.kitchen_folder import FIRST_KITCHEN, kitchen_reference
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import (
    AJAR,
    UTENSILS,
    Kitchen,
    Name,
    ObjectKind,
    Pair,
    as_name,
    load_kitchen,
)
from lmm3dp_sim.relations import Fact

Outcome = Annotated[Literal["done", "already_done", "missing", "refused"], as_name]


class Arrangement(StrictModel):
    objects: dict[Name, Name] = {}
    fixtures: dict[Name, Name] = {}


class Disturbance(Arrangement):
    after_skill: PositiveInt


class Relations(StrictModel):
    """Where an object is among the others. All that are given hold."""

    next_to: Name | None = None
    left_of: Name | None = None
    right_of: Name | None = None
    between: list[Name] | None = None

    @field_validator("between", mode="before")
    @classmethod
    def _is_a_pair(cls, between: Any) -> Any:
        if between is not None and not (isinstance(between, list | tuple) and len(between) == 2):
            raise ValueError("name two objects, as in `between: [duck, milk]`")
        return between

    @model_validator(mode="after")
    def _says_something(self) -> "Relations":
        if not self.facts(""):
            raise ValueError(f"give one of {', '.join(type(self).model_fields)}")
        return self

    def facts(self, name: str) -> list[Fact]:
        return [Fact(name, relation, tuple(choices(others))) for relation, others in self if others]


def _form_of(goal: Any) -> str:
    if isinstance(goal, dict | Relations):
        return "relation"
    return "places" if isinstance(goal, list) else "place"


Goal = Annotated[
    Annotated[Name, Tag("place")]
    | Annotated[list[Name], Field(min_length=1), Tag("places")]  # any one will do
    | Annotated[Relations, Tag("relation")],
    Discriminator(_form_of),
]


class Chores(StrictModel):
    """What is judged by how it was done, or by things too small to name. See `chores.py`."""

    pour: Name | None = None  # the bowl that the cup's beads are to end in
    wipe: bool = False  # a spill, with the sponge
    push: Name | None = None  # what is to be slid onto a mark
    stir: Name | None = None  # the bowl to stir in, with the whisk

    @property
    def needs(self) -> dict[str, list[str]]:
        """The objects of each that is asked for."""
        tools = {"pour": ["cup"], "wipe": ["sponge"], "push": [], "stir": ["whisk"]}
        return {verb: tools[verb] + [on] * (verb != "wipe") for verb, on in self if on}


class Expectation(StrictModel):
    objects: dict[Name, Goal] = {}
    fixtures: dict[Name, Name] = {}
    chores: Chores = Chores()
    max_skills: NonNegativeInt | None = None
    outcome: Outcome | None = None
    may_lift: tuple[Name, ...] = ()  # objects that end where they began, and are rightly moved

    @property
    def places(self) -> dict[str, list[str]]:
        return {
            name: choices(goal)
            for name, goal in self.objects.items()
            if not isinstance(goal, Relations)
        }

    @property
    def facts(self) -> list[Fact]:
        return [
            fact
            for name, goal in self.objects.items()
            if isinstance(goal, Relations)
            for fact in goal.facts(name)
        ]


class Scenario(Arrangement):
    instruction: str = ""
    kitchen: str = FIRST_KITCHEN
    models: dict[Name, ObjectKind] = {}  # objects that the kitchen does not have
    arranged: dict[Name, Relations] = {}  # what holds at the start, among those on the counter
    any_pose: bool = False  # objects lie as if dropped, and not upright
    distractors: NonNegativeInt = 0
    disturbances: tuple[Disturbance, ...] = ()
    expect: Expectation = Expectation()
    skill: bool = False
    plan_only: bool = False
    pose_noise: dict[Literal["x", "y", "z"], Pair] = {}

    @property
    def layout(self) -> Kitchen:
        """The kitchen with this scenario's models. A toy that it names is an object like any."""
        own = load_kitchen(self.kitchen)
        named = {name for part in (self, *self.disturbances) for name in part.objects}
        lacking = named - {*own.objects, *own.places, *own.fixtures}
        kitchen = own.with_objects(
            {name: kind for name, kind in UTENSILS.items() if name in lacking}
            | {name: _copied(kind, own) for name, kind in self.models.items()}
        )
        toys = [name for name in kitchen.object_names(toys=True) if name in named]
        # Only the kitchen's own objects are known to fit or not. For the rest, a layout shows it.
        holders, changes = self.holders, {}
        for name in (*self.models, *toys):
            kind = kitchen.objects[name]
            stated = "fits_in_bowl" in kind.model_fields_set
            changes[name] = kind.model_copy(
                update={
                    "toy": kind.toy and name not in named,
                    "bowl": kind.bowl or (name in self.models and name in holders),
                    "fits_in_bowl": kind.fits_in_bowl or not stated,
                }
            )
        return kitchen.with_objects(changes)

    @property
    def holders(self) -> set[str]:
        """Every place that an object starts in, is moved to, or may end in."""
        starts = {place for part in (self, *self.disturbances) for place in part.objects.values()}
        return starts.union(*self.expect.places.values())

    @property
    def arranged_facts(self) -> list[Fact]:
        return [fact for name, related in self.arranged.items() for fact in related.facts(name)]

    @property
    def to_move(self) -> set[str]:
        """The objects that `expect` wants elsewhere than they are put."""
        goals, arranged = self.expect.places, set(map(str, self.arranged_facts))
        return {fact.name for fact in self.expect.facts if str(fact) not in arranged} | {
            name
            for part in (self, *self.disturbances)
            for name, place in part.objects.items()
            if place not in goals.get(name, [place])
        }

    @field_validator("kitchen")
    @classmethod
    def _is_known(cls, kitchen: str) -> str:
        try:
            return kitchen_reference(kitchen)
        except Lmm3dpError as error:
            raise ValueError(error.message) from error

    @model_validator(mode="after")
    def _can_be_built(self) -> "Scenario":
        kitchen = self.layout
        for name in self.models.keys() & {COUNTER, GRIPPER, *kitchen.places, *kitchen.fixtures}:
            raise ValueError(f"the name {name!r} is taken; give the model another")
        if self.distractors > (toys := len(kitchen.object_names(toys=True))):
            raise ValueError(f"distractors: there are only {toys} toys to draw from")
        _check_names(self.expect, kitchen)
        for part in (self, *self.disturbances):
            _check_names(part, kitchen)
        self._check_relations(kitchen)
        self._check_chores(kitchen)
        if self.skill and self.plan_only:
            raise ValueError("skill and plan_only exclude each other; remove one")
        if self.skill and self.expect.outcome not in (None, "done", "missing"):
            raise ValueError("a single skill has no planner, so its outcome is done or missing")
        if any(low > high for low, high in self.pose_noise.values()):
            raise ValueError("pose_noise takes [low, high], the lower bound first")
        objects = dict(self.objects)
        _check_supports(objects, kitchen)
        for disturbance in sorted(self.disturbances, key=lambda change: change.after_skill):
            if GRIPPER in disturbance.objects.values():
                raise ValueError("a disturbance cannot put an object in the gripper")
            objects |= disturbance.objects
            _check_supports(objects, kitchen)
        return self

    def _check_chores(self, kitchen: Kitchen) -> None:
        chores = self.expect.chores
        for verb, names in chores.needs.items():
            if self.plan_only:
                raise ValueError(f"plan_only moves nothing, so it cannot judge {verb}; remove one")
            for name in names:
                if self.objects.get(name) != COUNTER:
                    raise ValueError(f"to {verb}, list `{name}: counter` under objects")
        for bowl in filter(None, (chores.pour, chores.stir)):
            _require("bowl", bowl, kitchen.bowls)

    def _check_relations(self, kitchen: Kitchen) -> None:
        if self.plan_only and self.expect.facts:
            raise ValueError("plan_only moves nothing, so it cannot judge a relation; remove one")
        for name in self.expect.may_lift:
            _require("object", name, kitchen.objects)
        present = {name for part in (self, *self.disturbances) for name in part.objects}
        for fact in (*self.expect.facts, *self.arranged_facts):
            names = (fact.name, *fact.others)
            if len(set(names)) < len(names):
                raise ValueError(f"{fact.name} cannot be {fact.wording}; name different objects")
            for name in names:
                _require("object", name, kitchen.objects)
                if name not in present:
                    raise ValueError(
                        f"{fact.name} is to be {fact.wording}, so list {name} under objects"
                    )
                if fact in self.arranged_facts and self.objects.get(name) != COUNTER:
                    raise ValueError(f"arranged is about the counter, so start {name} there")


def load_scenarios(path: Path) -> list[Scenario]:
    """One scenario for each YAML document in the file."""
    documents = load_yaml_documents(path, RootModel[dict[str, Any]])
    return [_found_from(path, document.root) for document in documents]


def default_scenario(seed: int, kitchen: str = FIRST_KITCHEN) -> Scenario:
    """Some of the kitchen's objects on the counter, as its `start` says."""
    layout = load_kitchen(kitchen)
    others = [name for name in layout.object_names() if name not in layout.start.always]
    count = min(layout.start.others, len(others))
    drawn = np.random.default_rng(seed).choice(others, count, replace=False).tolist()
    return Scenario(kitchen=kitchen, objects=dict.fromkeys([*layout.start.always, *drawn], COUNTER))


def choices(expected: str | list[str]) -> list[str]:
    return [expected] if isinstance(expected, str) else expected


def _found_from(file: Path, document: dict[str, Any]) -> Scenario:
    """The paths in a scenario start at its own file."""
    folder, kitchen = file.resolve().parent, document.get("kitchen")
    if isinstance(kitchen, str):
        try:
            document["kitchen"] = kitchen_reference(kitchen, folder)
        except Lmm3dpError as error:
            raise Lmm3dpError(error.code, f"{file}: {error.message}") from error
    scenario = validated(document, Scenario, file)
    if not scenario.models:
        return scenario
    found = {
        name: kind.found_from(folder) for name, kind in scenario.models.items() if not kind.copies
    }
    return scenario.model_copy(update={"models": scenario.models | found})


def _copied(kind: ObjectKind, kitchen: Kitchen) -> ObjectKind:
    if not kind.copies:
        return kind
    if kind.copies not in kitchen.objects:
        problem = unknown_name("object", kind.copies, kitchen.objects)
        raise ValueError(f"a model is a file with its suffix, or else an object to copy: {problem}")
    original = kitchen.objects[kind.copies]
    scale = kind.scale and kind.scale * (original.scale or 1)
    return kind.model_copy(
        update={
            "model": original.model,
            "scale": scale or original.scale,
            "bowl": kind.bowl or original.bowl,
            "hollow": kind.hollow or original.hollow,
        }
    )


def _require(kind: str, name: str, valid: Collection[str]) -> None:
    if name not in valid:
        raise ValueError(unknown_name(kind, name, valid))


def _check_names(part: Arrangement | Expectation, kitchen: Kitchen) -> None:
    for name, places in (part.places if isinstance(part, Expectation) else part.objects).items():
        _require("object", name, kitchen.object_names())
        for place in choices(places):
            _require(f"place for {name}", place, {GRIPPER, *kitchen.destinations} - {name})
    for name, state in part.fixtures.items():
        _require("fixture", name, kitchen.fixtures)
        _require(f"state of {name}", state, [*kitchen.fixtures[name], AJAR])


def _check_supports(objects: dict[str, str], kitchen: Kitchen) -> None:
    if list(objects.values()).count(GRIPPER) > 1:
        raise ValueError("the gripper holds one object at most")
    for name, place in objects.items():
        if not kitchen.fits(name, place):
            raise ValueError(f"{name} does not fit in {place}")
        if place in kitchen.objects and objects.get(place, name) in (name, GRIPPER):
            raise ValueError(f"{name} is in {place}, so give {place} somewhere to stand")


def starting_scenario(path: str, kitchen: str, seed: int, with_board: bool) -> Scenario:
    """By the launch arguments. Without a file, the calibration board gets an empty counter."""
    if path:
        scenarios = load_scenarios(Path(path))
        return scenarios[seed % len(scenarios)]
    kitchen = kitchen or FIRST_KITCHEN
    return Scenario(kitchen=kitchen) if with_board else default_scenario(seed, kitchen)


@contextmanager
def scenario_file(scenario: Scenario) -> Iterator[str]:
    """A path to give the launch argument `scenario`, for as long as the block lasts."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        file.write(scenario.model_dump_json(exclude_defaults=True))
        file.flush()
        yield file.name
