"""How a person's words change what is to be done: corrections in a task, and lessons after."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.memory import Lesson
from lmm3dp_planner.offline.branches import with_phrase
from lmm3dp_planner.offline.grammar import grammar_of
from lmm3dp_planner.offline.meaning import (
    Achieve,
    Clause,
    Group,
    Mention,
    Move,
    Quantity,
    Use,
    groups,
    not_understood,
    overlap,
    roots,
)
from lmm3dp_planner.offline.references import References

_REASON = r"(?is)(,? (because|since)|[,;:.] (it|they))\b.*"
_ADDITION = r"(?i)\b(then|after|afterwards?|next|later|finally|once|when)\b"


def standing_rule(lesson: Lesson, library: SkillLibrary) -> list[Clause]:
    """The prohibitions of a lesson like "Never touch the milk". No other lesson is of use."""
    if lesson.instruction and "never" not in lesson.text.lower():
        return []  # a "do not" was about its own task
    try:
        clauses = References(library.kitchen).link(
            grammar_of(library).parse(re.sub(_REASON, "", lesson.text))
        )
    except Lmm3dpError:
        return []
    return clauses if all(each.forbidden and not each.guards for each in clauses) else []


def amended(
    clauses: Sequence[Clause], pending: Sequence[Clause], new: Clause, said: str
) -> list[Clause]:
    """With "instead", a clause takes the place of the pending one that is most like it.

    So does another place for a thing that is on its way, unless it is `said` to come later.
    """
    rerouted = [each for each in pending if _moves_the_same(each, new)]
    if rerouted and not re.search(_ADDITION, said):
        pending = rerouted
    elif not new.instead:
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


def _moves_the_same(old: Clause, new: Clause) -> bool:
    moves = all(isinstance(each.action, Move) and not each.forbidden for each in (old, new))
    before, after = old.action.items, new.action.items
    definite = all(not each.singular or len(each.things) == 1 for each in before)
    same = roots(before) == roots(after) or (definite and overlap(before, after))
    return moves and same and not new.guards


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
