"""What an instruction asks for, before it is matched with a scene.

Phrases and conditions compare by identity, so that a choice made for one can be kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.forms import Form


class Quantity(Enum):
    THE = auto()
    ANY = auto()
    ALL = auto()


@dataclass(eq=False)
class Phrase:
    """A noun phrase."""

    text: str
    start: int
    things: tuple[str, ...]  # what its words can name
    family: tuple[str, ...] = ()  # what its noun alone can name; empty for "it" and "the red one"
    quantity: Quantity = Quantity.THE
    count: int = 0  # "both", "two"
    states: tuple[str, ...] = ()
    at: "Group" = ()
    excluding: "Group" = ()
    preferred: tuple[str, ...] = ()
    loose: bool = False  # "any fruit" is one fruit, unless more is said of it
    place: bool = False  # whether it can name somewhere to put things
    pronoun: bool = False
    other: bool = False  # "the other bowl", "everything else"
    same_as: "Group" = ()
    at_first: bool = False  # `at` is where it was before the task began
    fully: bool = False  # "a fully open drawer" is not one that is ajar

    @property
    def singular(self) -> bool:
        return self.quantity is not Quantity.ALL and self.count < 2

    @property
    def unspecified(self) -> bool:
        """Whether it is only some of its things, and does not say which: "one fruit"."""
        return self.quantity is Quantity.ANY and len(self.things) > max(self.count, 1)


Group = tuple[Phrase, ...]


@dataclass(frozen=True, eq=False)
class Mention:
    """Asks only that the things be there: "find the fruits", "the duck is in the drawer"."""

    items: Group


@dataclass(frozen=True, eq=False)
class Move:
    items: Group
    to: Group  # empty: back where they were
    kinds: tuple[str, ...] = ()  # of the places that its preposition suits


@dataclass(frozen=True, eq=False)
class Remove:
    """Takes things out of where they are, onto the counter."""

    items: Group


@dataclass(frozen=True, eq=False)
class Stack:
    items: Group
    to: Group = ()


@dataclass(frozen=True, eq=False)
class Achieve:
    """Asks for the effects of whichever form suits each target."""

    items: Group
    forms: tuple[Form, ...]
    stage: int | None = None  # a chore has one of these for each effect, to keep them in order


@dataclass(frozen=True, eq=False)
class Touch:
    """Any change to the things. It is only ever forbidden."""

    items: Group
    filling: bool = False  # to put something in or on them counts too


@dataclass(frozen=True, eq=False)
class Use:
    """Names things to take the place of others: "use the red bowl instead"."""

    items: Group


Action = Mention | Move | Remove | Stack | Achieve | Touch | Use


@dataclass(frozen=True, eq=False)
class Check:
    """Whether the things are there, and in this state or place if one is given."""

    items: Group
    state: str = ""
    at: Group = ()
    negated: bool = False
    jointly: bool = False  # "if they are both open" is not about each on its own
    fully: bool = False


@dataclass(frozen=True, eq=False)
class Condition:
    checks: tuple[Check, ...] = ()
    either: bool = False
    possible: tuple[Action, ...] = ()  # these must find their things, and room for them
    awaited: bool = False  # "once it is open": if it is false, the task cannot go on


Guard = tuple[Condition, bool]


@dataclass(frozen=True, eq=False)
class Clause:
    action: Action
    guards: tuple[Guard, ...] = ()
    forbidden: bool = False
    instead: bool = False
    exempts: bool = False  # from an earlier "all", as "but leave the duck on the counter" does
    throughout: bool = False  # "but keep it closed" binds the clauses before it too


def groups(part: Action | Check) -> Iterator[Group]:
    yield part.items
    if isinstance(part, Move | Stack):
        yield part.to
    if isinstance(part, Check):
        yield part.at


def overlap(first: Group, second: Group, nouns: bool = False) -> bool:
    """Whether two groups can name the same thing; with `nouns`, by the first's nouns alone."""
    names = {name for each in first for name in (nouns and each.family) or each.things}
    return any(names.intersection(each.things) for each in second)


def roots(group: Group) -> list[Phrase]:
    """The phrases that a group stands for, with its pronouns followed."""
    return [root for each in group for root in roots(each.same_as) or [each]]


def not_understood(problem: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.NOT_UNDERSTOOD,
        f"The offline planner does not understand {problem}. "
        "Reword it, or use a vision model with planner:=lmm.",
    )
