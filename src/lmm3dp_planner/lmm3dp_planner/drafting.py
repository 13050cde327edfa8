"""Drafts the skill file of a new skill, from what the kitchens and the other skills say."""

from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from lmm3dp_planner.forms import TARGET, Fact, spoken
from lmm3dp_planner.library import SkillLibrary

_HEADER = """\
# The planners read this. docs/planner.md explains each key.
# Give each form its effects: without any, `offline` runs it once and cannot check the result.
"""


def expected_sentences(name: str, library: SkillLibrary) -> list[str]:
    """What a skill of this name is sent, if the library or a kitchen file says."""
    if name in library.skills:
        return [step.sentence for step in library.steps_of(library.skills[name])]
    return [_sentence(form) for form in _fixture_forms(name, library)]


def draft_skill(
    name: str, shown: Iterable[str], starts_holding: bool, library: SkillLibrary
) -> str:
    """The text of a skill file, with a form for each of the sentences `shown`."""
    known = {_sentence(form): form for form in _fixture_forms(name, library)}
    hand, forms = "gripper is not empty" if starts_holding else "gripper is empty", []
    for sentence in shown:
        # A skill with one job does that job, in whatever words it was shown.
        only = next(iter(known.values())) if len(known) == 1 else {}
        form = known.get(sentence) or (
            _reworded(only, sentence) if only else {"sentence": sentence}
        )
        forms.append(form | {"preconditions": [hand, *form.get("preconditions", [])]})
    description = "; ".join(map(_sentence, forms)).capitalize() + "."
    kitchen = {"kitchen": library.own_kitchen} if library.own_kitchen else {}
    skill = {"version": 1, "name": name, "description": description, **kitchen, "forms": forms}
    return _HEADER + yaml.safe_dump(skill, sort_keys=False, allow_unicode=True)


def _fixture_forms(name: str, library: SkillLibrary) -> Iterator[dict[str, Any]]:
    """Each borrows its words from a skill that brings another fixture to the same state."""
    kitchen = library.kitchen
    others = [form for skill in library.skills.values() for form in skill.forms]
    for fixture in (thing for thing in kitchen.things if kitchen.skill_for(thing) == name):
        for state in kitchen[fixture].states[1:]:
            like = next((each for each in others if each.effects == (Fact(TARGET, state),)), None)
            own = f"{spoken(name)} the {TARGET}"
            yield {
                "sentence": like.sentence if like else own,
                "targets": [fixture],
                "preconditions": [f"{TARGET} is not {state}"],
                "effects": [f"{TARGET} is {state}"],
                "wordings": [own, *(w for w in (like.wordings if like else ()) if TARGET in w)],
            }


def _reworded(form: dict[str, Any], sentence: str) -> dict[str, Any]:
    (fixture,) = form["targets"]
    facts = ("preconditions", "effects")
    return {"sentence": sentence} | {
        key: [fact.replace(TARGET, fixture) for fact in form[key]] for key in facts
    }


def _sentence(form: dict[str, Any]) -> str:
    return str(form["sentence"]).replace(TARGET, spoken(form.get("targets", [""])[0]))
