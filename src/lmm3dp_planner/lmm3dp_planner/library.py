"""The skill library: which steps exist, when each can run, and what it does."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pydantic import Field

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.files import StrictModel, load_yaml, user_home
from lmm3dp_core.scene import GRIPPER, Scene
from lmm3dp_planner.forms import EMPTY, HELD, TARGET, THERE, Fact, Form, Line, Name, Version, spoken
from lmm3dp_planner.kitchen import Kitchen, KitchenFile

SHIPPED = Path(__file__).parent

Paths = tuple[Path, ...]


class Skill(StrictModel):
    """A skill file."""

    version: Version
    name: Name
    description: Line
    forms: tuple[Form, ...] = Field(min_length=1)


@dataclass(frozen=True)
class Step:
    """A form with its target filled in."""

    sentence: str
    preconditions: tuple[Fact, ...]
    effects: tuple[Fact, ...]

    @classmethod
    def of(cls, form: Form, target: str) -> "Step":
        needs = [Fact(TARGET, THERE)] * bool(target) + list(form.preconditions)
        return cls(
            form.sentence.replace(TARGET, spoken(target)),
            tuple(fact.about(target) for fact in needs),
            tuple(fact.about(target) for fact in form.effects),
        )


@dataclass(frozen=True, eq=False)
class SkillLibrary:
    kitchen: Kitchen
    skills: dict[str, Skill]
    steps: dict[str, Step]  # by sentence

    def steps_of(self, skill: Skill) -> list[Step]:
        return list(_steps(skill.forms, self.kitchen, Path(skill.name)))

    def without(self, names: set[str]) -> "SkillLibrary":
        skills = {name: skill for name, skill in self.skills.items() if name not in names}
        if len(skills) == len(self.skills):
            return self
        steps = {step.sentence: step for skill in skills.values() for step in self.steps_of(skill)}
        return SkillLibrary(self.kitchen, skills, steps)

    def check(self, plan: Sequence[str], holding: bool) -> str | None:
        """What is wrong with a plan, as far as the library and the gripper's width can tell."""
        for sentence in plan:
            if sentence not in self.steps:
                nearest = difflib.get_close_matches(sentence, self.steps, cutoff=0)
                return f"{sentence!r} is no step of the library; the nearest are {nearest}."
        for index, step in enumerate(self.steps[sentence] for sentence in plan):
            if Fact(GRIPPER, EMPTY, not holding) in step.preconditions:
                when = f" after {plan[index - 1]!r}" if index else ""
                state = "full" if holding else "empty"
                return f"Cannot {step.sentence}{when}: the gripper is {state}."
            for effect in step.effects:
                holding = effect.value == GRIPPER or (holding and effect.subject != HELD)
        return None

    def obstacle(self, scene: Scene, sentence: str) -> str | None:
        """Why a step cannot run in a scene."""
        if sentence not in self.steps:
            return f"{unknown_name('step', sentence, self.steps)}."
        for fact in self.steps[sentence].preconditions:
            if not self.kitchen.holds(scene, fact):
                opposite = replace(fact, negated=not fact.negated)
                return f"Cannot {sentence}: {self.kitchen.describe(opposite)}."
        return None

    def apply(self, scene: Scene, plan: Iterable[str]) -> Scene:
        """The scene after a plan whose every step works. A failed precondition is an error."""
        for sentence in plan:
            if obstacle := self.obstacle(scene, sentence):
                raise Lmm3dpError(ErrorCode.PLAN_REJECTED, obstacle)
            scene = self.kitchen.after(scene, self.steps[sentence].effects)
        return scene


def load_library(*drafts: Path) -> SkillLibrary:
    """The shipped kitchens and skills, joined by those under `$LMM3DP_HOME`, and by `drafts`."""
    kitchens, skills = _files("kitchens"), _files("skills") + drafts
    changed = tuple(path.exists() and path.stat().st_ctime_ns for path in kitchens + skills)
    return _load(kitchens, skills, changed)


@lru_cache(maxsize=1)
def _load(kitchen_files: Paths, skill_files: Paths, _changed: object) -> SkillLibrary:
    files = {path: load_yaml(path, KitchenFile) for path in kitchen_files}
    kitchen = Kitchen(
        {name: thing for file in files.values() for name, thing in file.things.items()},
        tuple(chore for file in files.values() for chore in file.chores),
    )
    for path, file in files.items():
        list(_steps(file.chores, kitchen, path))

    skills: dict[str, Skill] = {}
    steps: dict[str, Step] = {}
    for path in skill_files:
        skill = load_yaml(path, Skill)
        if skill.name in skills:
            raise _bad(path, f"there is already a skill {skill.name!r}; choose another name")
        skills[skill.name] = skill
        for step in _steps(skill.forms, kitchen, path):
            if steps.setdefault(step.sentence, step) is not step:
                raise _bad(path, f"there is already a step {step.sentence!r}; reword it")
    return SkillLibrary(kitchen, skills, steps)


def _files(folder: str) -> Paths:
    return tuple(
        path
        for root in (SHIPPED, user_home())
        for path in sorted((root / folder).glob("[!.]*"))
        if path.suffix.lower() in (".yaml", ".yml")
    )


def _steps(forms: Iterable[Form], kitchen: Kitchen, path: Path) -> Iterator[Step]:
    kinds = {kind for name, thing in kitchen.things.items() for kind in (name, *thing.kinds)}
    for form in forms:
        for kind in set(form.targets) - kinds:
            raise _bad(path, unknown_name("target", kind, kinds))
        for target in kitchen.select(*form.targets) or [""]:
            step = Step.of(form, target)
            for problem in filter(
                None, map(kitchen.problem_with, step.preconditions + step.effects)
            ):
                raise _bad(path, problem)
            yield step


def _bad(path: Path, problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"{path}: {problem}")
