"""Scenario files: a starting scene, an instruction, and what should hold afterwards."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import NonNegativeInt, PositiveInt, RootModel, field_validator, model_validator

from lmm3dp_core.errors import Lmm3dpError, unknown_name
from lmm3dp_core.files import StrictModel, load_yaml_documents, validated
from lmm3dp_core.kitchen_folder import FIRST_KITCHEN, kitchen_reference
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import AJAR, Kitchen, Name, ObjectKind, Pair, as_name, load_kitchen

Outcome = Annotated[Literal["done", "already_done", "missing", "refused"], as_name]


class Arrangement(StrictModel):
    objects: dict[Name, Name] = {}
    fixtures: dict[Name, Name] = {}


class Disturbance(Arrangement):
    after_skill: PositiveInt


class Expectation(StrictModel):
    objects: dict[Name, Name | list[Name]] = {}  # of a list, any one will do
    fixtures: dict[Name, Name] = {}
    max_skills: NonNegativeInt | None = None
    outcome: Outcome | None = None


class Scenario(Arrangement):
    instruction: str = ""
    kitchen: str = FIRST_KITCHEN
    models: dict[Name, ObjectKind] = {}  # objects that the kitchen does not have
    distractors: NonNegativeInt = 0
    disturbances: tuple[Disturbance, ...] = ()
    expect: Expectation = Expectation()
    skill: bool = False
    plan_only: bool = False
    pose_noise: dict[Literal["x", "y", "z"], Pair] = {}

    @property
    def layout(self) -> Kitchen:
        """The kitchen with this scenario's models. A toy that it names is an object like any."""
        kitchen = load_kitchen(self.kitchen).with_objects(self.models)
        named = {name for part in (self, *self.disturbances) for name in part.objects}
        toys = [name for name in kitchen.object_names(toys=True) if name in named]
        return kitchen.with_objects(
            {name: kitchen.objects[name].model_copy(update={"toy": False}) for name in toys}
        )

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
    models = {name: kind.found_from(folder) for name, kind in scenario.models.items()}
    return scenario.model_copy(update={"models": models})


def _require(kind: str, name: str, valid: Collection[str]) -> None:
    if name not in valid:
        raise ValueError(unknown_name(kind, name, valid))


def _check_names(part: Arrangement | Expectation, kitchen: Kitchen) -> None:
    for name, places in part.objects.items():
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
