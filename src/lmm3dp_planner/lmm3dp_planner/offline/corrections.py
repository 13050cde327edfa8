"""How a person's words change what is to be done: corrections in a task, and lessons after."""

from collections.abc import Sequence
from dataclasses import replace

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.offline.branches import with_phrase
from lmm3dp_planner.offline.grammar import grammar_of
from lmm3dp_planner.offline.meaning import (
    Achieve,
    Clause,
    Group,
    Mention,
    Quantity,
    Use,
    groups,
    not_understood,
    overlap,
    roots,
)
from lmm3dp_planner.offline.references import References


def standing_rule(text: str, library: SkillLibrary) -> list[Clause]:
    """The prohibitions of a lesson like "Never touch the milk". No other lesson is of use."""
    try:
        clauses = References(library.kitchen).link(grammar_of(library).parse(text))
    except Lmm3dpError:
        return []
    usable = "never" in text.lower() and all(each.forbidden and not each.guards for each in clauses)
    return clauses if usable else []


def amended(clauses: Sequence[Clause], pending: Sequence[Clause], new: Clause) -> list[Clause]:
    """With "instead", a clause takes the place of the pending one that is most like it."""
    if not new.instead:
        return [*clauses, new]
    if isinstance(new.action, Achieve) and new.action.stage:
        return list(clauses)  # a chore's first stage has changed them all
    alike = [each for each in pending if _alike(each, new)]
    if not alike:
        raise not_understood("what this is to replace")
    named = tuple(phrase for group in groups(new.action) for phrase in group)
    old = min(alike, key=lambda each: not any(overlap(g, named, True) for g in groups(each.action)))
    if isinstance(new.action, Use):
        new = with_phrase(old, new.action.items)
    elif _is_part(new.action.items, old.action.items):
        part = tuple(replace(each, same_as=(), pronoun=False) for each in new.action.items)
        for phrase in old.action.items:
            phrase.excluding += part
        return [*clauses, with_phrase(new, part, items=True)]
    for before, after in zip(groups(old.action), groups(new.action), strict=True):
        if roots(before) != roots(after):
            _redirect(clauses, before, after)
    if not isinstance(old.action, Achieve):
        return [replace(old, action=new.action) if each is old else each for each in clauses]
    stages = [each for each in clauses if each.action.items is old.action.items]
    return [with_phrase(each, new.action.items) if each in stages else each for each in clauses]


def _alike(old: Clause, new: Clause) -> bool:
    if old.forbidden or isinstance(old.action, Mention):
        return False
    if isinstance(old.action, Achieve) and isinstance(new.action, Achieve):
        return old.action.forms == new.action.forms
    return isinstance(new.action, Use | type(old.action))


def _is_part(part: Group, whole: Group) -> bool:
    several = len(whole) > 1 or any(each.quantity is Quantity.ALL for each in whole)
    plain = not any(each.excluding or each.at for each in part)
    return several and plain and overlap(part, whole) and roots(part) != roots(whole)


def _redirect(clauses: Sequence[Clause], before: Group, after: Group) -> None:
    """In "put it in the left drawer and close it", the closing follows the change of drawer."""
    for clause in clauses:
        for phrase in (each for group in groups(clause.action) for each in group):
            if phrase not in before and phrase.same_as and roots(phrase.same_as) == roots(before):
                phrase.same_as, phrase.things = after, after[0].things
