"""Scenario files: a starting scene, an instruction, and what should hold afterwards."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from lmm3dp_core.errors import unknown_name
from lmm3dp_core.files import StrictModel, load_yaml_documents
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import (
    AJAR,
    FIRST_KITCHEN,
    Kitchen,
    Pair,
    kitchens,
    object_kinds,
    object_names,
)


def _snake_case(text: object) -> object:
    return "_".join(text.lower().replace("-", " ").split()) if isinstance(text, str) else text


_as_name = BeforeValidator(_snake_case)
Name = Annotated[str, _as_name]
Outcome = Annotated[Literal["done", "already_done", "missing", "refused"], _as_name]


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
    kitchen: Name = FIRST_KITCHEN
    distractors: Annotated[int, Field(ge=0, le=len(object_names(toys=True)))] = 0
    disturbances: tuple[Disturbance, ...] = ()
    expect: Expectation = Expectation()
    skill: bool = False
    plan_only: bool = False
    pose_noise: dict[Literal["x", "y", "z"], Pair] = {}

    @model_validator(mode="after")
    def _can_be_built(self) -> "Scenario":
        _require("kitchen", self.kitchen, kitchens())
        kitchen = kitchens()[self.kitchen]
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
    return load_yaml_documents(path, Scenario)


def default_scenario(seed: int, kitchen: str = FIRST_KITCHEN) -> Scenario:
    """The pineapple, the duck and two other objects on the counter."""
    others = [name for name in object_names() if name not in ("pineapple", "duck")]
    drawn = np.random.default_rng(seed).choice(others, 2, replace=False).tolist()
    return Scenario(kitchen=kitchen, objects=dict.fromkeys(["pineapple", "duck", *drawn], COUNTER))


def choices(expected: str | list[str]) -> list[str]:
    return [expected] if isinstance(expected, str) else expected


def _require(kind: str, name: str, valid: Collection[str]) -> None:
    if name not in valid:
        raise ValueError(unknown_name(kind, name, valid))


def _check_names(part: Arrangement | Expectation, kitchen: Kitchen) -> None:
    for name, places in part.objects.items():
        _require("object", name, object_names())
        for place in choices(places):
            _require(f"place for {name}", place, set(kitchen.places) - {name})
    for name, state in part.fixtures.items():
        _require("fixture", name, kitchen.fixtures)
        _require(f"state of {name}", state, [*kitchen.fixtures[name], AJAR])


def _check_supports(objects: dict[str, str], kitchen: Kitchen) -> None:
    if list(objects.values()).count(GRIPPER) > 1:
        raise ValueError("the gripper holds one object at most")
    for name, place in objects.items():
        if not kitchen.fits(name, place):
            raise ValueError(f"{name} does not fit in {place}")
        if place in object_kinds() and objects.get(place, name) in (name, GRIPPER):
            raise ValueError(f"{name} is in {place}, so give {place} somewhere to stand")


def starting_scenario(path: str, kitchen: str, seed: int, with_board: bool) -> Scenario:
    """By the launch arguments. Without a file, the calibration board gets an empty counter."""
    if path:
        scenarios = load_scenarios(Path(path))
        return scenarios[seed % len(scenarios)]
    kitchen = kitchen or FIRST_KITCHEN
    return Scenario(kitchen=kitchen) if with_board else default_scenario(seed, kitchen)
