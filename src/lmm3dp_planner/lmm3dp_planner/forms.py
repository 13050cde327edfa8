"""The language of skill files: sentences with a `{target}`, and facts about a scene."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from lmm3dp_core.files import StrictModel

TARGET = "{target}"
HELD = "held"  # stands for the object in the gripper
THERE, EMPTY, REACHABLE, ROOM = DERIVED = "there", "empty", "reachable", "room"

_FACT = re.compile(r"(\S+) (?:is (not )?(?:in |on )?(\S+)|has (room))")


def spoken(name: str) -> str:
    return name.replace("_", " ")


def normalised(text: str) -> str:
    """Lower case, single spaces and no full stop."""
    return " ".join(text.lower().split()).rstrip(".")


def identifier(text: str) -> str:
    name = normalised(text).replace(" ", "_")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError(f"{text!r} is no name; use up to 40 letters, digits and underscores")
    return name


def _template(text: str) -> str:
    template = normalised(text)
    bare = template.replace(TARGET, "", 1)
    if not re.search(r"\w", bare) or re.search(r"[{}]", bare):
        raise ValueError(f"{text!r} must be words, with at most one {TARGET}")
    return template


def printable(text: Any) -> Any:
    if not isinstance(text, str):
        return text
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


Line = Annotated[str, BeforeValidator(printable)]  # prose that is safe to print
Lowered = BeforeValidator(lambda word: normalised(word) if isinstance(word, str) else word)
Name = Annotated[str, AfterValidator(identifier)]
Template = Annotated[str, AfterValidator(_template)]
Version = Annotated[int, Field(ge=1, le=1)]
# One item may be written without brackets.
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


@dataclass(frozen=True)
class Fact:
    """`value` is a place, a fixture's state, or one of DERIVED."""

    subject: str
    value: str
    negated: bool = False

    @classmethod
    def parse(cls, text: Any) -> "Fact":
        match = _FACT.fullmatch(normalised(text)) if isinstance(text, str) else None
        if not match:
            raise ValueError(
                f"cannot read {text!r}; write 'X is [not] STATE', 'X is in PLACE' or 'X has room'"
            )
        return cls(match[1], match[3] or match[4], negated=bool(match[2]))

    def about(self, target: str) -> "Fact":
        subject, value = (part.replace(TARGET, target) for part in (self.subject, self.value))
        return replace(self, subject=subject, value=value)


Facts = Annotated[tuple[Annotated[Fact, PlainValidator(Fact.parse)], ...], OneOrMany]


class Form(StrictModel):
    """One sentence of a skill, for each of its targets."""

    sentence: Template  # what the policy is sent
    targets: Annotated[tuple[Name, ...], OneOrMany] = ()  # names or kinds of things
    preconditions: Facts = ()
    effects: Facts = ()
    wordings: Annotated[tuple[Template, ...], OneOrMany] = ()  # other ways to ask for it

    @model_validator(mode="after")
    def _targets_are_used(self) -> "Form":
        if (TARGET in self.sentence) != bool(self.targets):
            raise ValueError(f"give both targets and a sentence with {TARGET}, or neither")
        if not self.targets and any(TARGET in wording for wording in self.wordings):
            raise ValueError(f"a wording holds {TARGET}, but there are no targets")
        if any(fact.negated or fact.value in DERIVED for fact in self.effects):
            raise ValueError("an effect is 'X is STATE' or 'X is in PLACE'")
        return self
