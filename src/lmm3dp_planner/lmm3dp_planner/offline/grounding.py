"""Matches an instruction's phrases with a scene, and so turns each action into a goal."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.scene import COUNTER, GRIPPER, Scene
from lmm3dp_planner.forms import EMPTY, HELD, Fact, Form, spoken
from lmm3dp_planner.kitchen import OBJECT, OPEN, Kitchen, contents, held_object, is_shut
from lmm3dp_planner.library import Step
from lmm3dp_planner.offline.meaning import (
    Achieve,
    Action,
    Check,
    Clause,
    Condition,
    Group,
    Move,
    Phrase,
    Quantity,
    Remove,
    Stack,
    Touch,
    not_understood,
)
from lmm3dp_planner.offline.references import suits
from lmm3dp_planner.offline.search import Ban

Rank = Callable[[str], Any]  # the least is the best choice


@dataclass
class Choices:
    """What earlier looks have settled, so that "the bowl" stays the same bowl."""

    names: dict[Phrase, list[str]] = field(default_factory=dict)
    truths: dict[Condition, bool] = field(default_factory=dict)
    forms: dict[tuple[Achieve, str], Form] = field(default_factory=dict)
    remarks: dict[object, str] = field(default_factory=dict)

    def copy(self) -> "Choices":
        return Choices(dict(self.names), dict(self.truths), dict(self.forms), dict(self.remarks))


@dataclass
class History:
    """What the looks of one task have shown."""

    first_places: dict[str, str] = field(default_factory=dict)
    handled: set[str] = field(default_factory=set)
    seen_open: set[str] = field(default_factory=set)

    def note(self, scene: Scene) -> None:
        self.first_places = scene.objects | self.first_places
        self.handled.update(contents(scene, GRIPPER))
        self.seen_open.update(name for name, state in scene.fixtures.items() if state == OPEN)


@dataclass
class Grounding:
    """Grounds one clause. An object said to be in a shut drawer is added to `scene`."""

    kitchen: Kitchen
    scene: Scene
    choices: Choices
    history: History
    to_open: list[str] = field(default_factory=list)  # to see which objects are meant
    to_run: list[Step] = field(default_factory=list)  # steps with no effect that a look can show

    def applies(self, clause: Clause) -> bool:
        return all(self._truth(condition) == wanted for condition, wanted in clause.guards)

    def goal(self, action: Action) -> list[Fact]:
        match action:
            case Move():
                return self._move(action)
            case Remove():
                return [Fact(name, COUNTER) for name in self._to_remove(action.items)]
            case Stack():
                return self._stack(action)
            case Achieve():
                return self._achieve(action)
        self._resolve(action.items)
        return []

    def bans(self, action: Action) -> list[Ban]:
        """What must not come about if the action is forbidden, on any reading of its phrases."""
        names = self._readings(action.items)
        match action:
            case Move(to=[_, *_]):
                return [(Fact(n, place),) for n in names for place in self._readings(action.to)]
            case Achieve():
                forms = [(f, n) for f in action.forms for n in names or [""]]
                return [
                    Step.of(f, n).effects for f, n in forms if not n or suits(self.kitchen, f, n)
                ]
            case Stack():
                return [(Fact(top, base),) for top, base in permutations(names, 2)]
            case Touch() | Move() | Remove():
                return [(Fact(n, v),) for n in names for v in self.kitchen[n].states or [GRIPPER]]
        raise not_understood("what is forbidden")

    # Actions.

    def _move(self, move: Move) -> list[Fact]:
        places = {name for phrase in move.to for name in phrase.things}
        items = self._resolve(move.items, lambda name: self.scene.objects.get(name) in places)
        if not move.to:
            first = {name: self.history.first_places.get(name, COUNTER) for name in items}
            return [Fact(name, COUNTER if at == GRIPPER else at) for name, at in first.items()]

        def fitness(place: str) -> tuple[int, ...]:
            inside = contents(self.scene, place)
            return (
                place in items,
                not self.kitchen.fits({*inside, *items}, place),
                -len(set(inside) & set(items)),
                is_shut(self.scene, place),
            )

        places_meant = self._resolve(move.to, fitness, as_place=True)
        if any(phrase.quantity is Quantity.ALL for phrase in move.items):
            items = [name for name in items if name not in places_meant]
        if len(places_meant) > 1 and (len(items) < 2 or any(phrase.count for phrase in move.to)):
            raise not_understood(f"how that can go in {move.to[0].text!r}, all at once")
        return [Fact(name, min(places_meant, key=fitness)) for name in items]

    def _to_remove(self, items: Group) -> list[str]:
        names = []
        for phrase in items:
            sources = {name for place in phrase.at for name in place.things}
            if sources == {COUNTER}:
                raise not_understood("where to put what is on the counter")
            for name in self._resolve((phrase,), lambda n: self.scene.objects.get(n) == COUNTER):
                came_from = self.history.first_places.get(name), self.scene.objects.get(name)
                if not sources or sources.intersection(came_from) or name in self.history.handled:
                    names.append(name)
        return names

    def _stack(self, stack: Stack) -> list[Fact]:
        bowls = self._resolve(stack.items)
        if len(bowls) < 2:
            raise _missing("a second one to stack with")
        ground = self._resolve(stack.to, as_place=True)
        where = self.scene.objects
        bowls.sort(
            key=lambda bowl: (
                where.get(bowl) in (*bowls, GRIPPER),
                bool(ground) and where.get(bowl) not in ground,
                not contents(self.scene, bowl),
            )
        )
        return [Fact(bowls[0], place) for place in ground[:1]] + list(map(Fact, bowls[1:], bowls))

    def _achieve(self, action: Achieve) -> list[Fact]:
        def achieved(form: Form, name: str) -> bool:
            effects = Step.of(form, name).effects
            return all(self.kitchen.holds(self.scene, fact) for fact in effects)

        def rank(name: str) -> bool:
            # "The drawer" to close is the open one; for "a drawer", a closed one will do.
            holding = self.scene.objects.get(name) == GRIPPER
            satisfied = all(achieved(form, name) for form in action.forms)
            definite = action.items[0].quantity is Quantity.THE and not holding
            return satisfied == definite

        goal: list[Fact] = []
        for name in self._resolve(action.items, rank) if action.items else [""]:
            forms = [form for form in action.forms if not name or suits(self.kitchen, form, name)]
            if not forms:
                raise not_understood(f"how to do that with the {spoken(name)}")
            toggled = min(forms, key=lambda form: achieved(form, name))
            step = Step.of(self.choices.forms.setdefault((action, name), toggled), name)
            if step.effects and all(fact.subject != HELD for fact in step.effects):
                goal += step.effects[action.effects]
            else:
                self.to_run.append(step)
        return goal

    # Conditions.

    def _truth(self, condition: Condition) -> bool:
        if condition not in self.choices.truths:
            verdicts = [self._check(check) for check in condition.checks]
            verdicts += [self._possible(action) for action in condition.possible]
            self.choices.truths[condition] = any(verdicts) if condition.either else all(verdicts)
        return self.choices.truths[condition]

    def _possible(self, action: Action) -> bool:
        try:
            goal = replace(self, choices=self.choices.copy(), to_open=[], to_run=[]).goal(action)
        except Lmm3dpError as error:
            if error.code is not ErrorCode.OBJECT_MISSING:
                raise
            self.choices.remarks[action] = error.message.partition(". ")[0].rstrip(".") + "."
            return False
        after = self.kitchen.after(self.scene, goal)
        places = {fact.value for fact in goal} & set(self.kitchen.things)
        return all(self.kitchen.fits(contents(after, place), place) for place in places)

    def _check(self, check: Check) -> bool:
        places = [name for phrase in check.at for name in self._matches(phrase)]
        verdicts = []
        for phrase in check.items:
            root = phrase
            while len(root.same_as) == 1:
                root = root.same_as[0]
            names = self._matches(phrase)
            true = [
                name
                for name in names
                if (not check.state or self.kitchen.holds(self.scene, Fact(name, check.state)))
                and (not check.at or self.scene.objects.get(name) in places)
            ]
            hidden = self._unexplored(names if check.state == EMPTY else places)
            if any(is_shut(self.scene, place) for place in hidden) and not (
                check.at and (true or (names and len(phrase.things) == 1))
            ):
                raise Lmm3dpError(
                    ErrorCode.NO_PLAN,
                    f"The {spoken(hidden[0])} is closed, so the condition cannot be checked. "
                    "Ask to open it first.",
                )
            every = phrase.quantity is Quantity.ALL and phrase.count != 1
            if every and not phrase.text.startswith("any"):
                verdicts.append(len(true) == len(names) >= max(phrase.count, 1))
            else:
                verdicts.append(len(true) >= max(phrase.count, 1))
            meant = [name for name in names if (name in true) != check.negated]
            if meant and root not in self.choices.names:
                if root.quantity is not Quantity.ALL:
                    self.choices.names[root] = meant[: max(root.count, 1)]
                elif root is phrase and not check.negated:
                    root.things = tuple(meant)  # "if any drawer is open, close it"
        return all(verdicts) != check.negated

    # Phrases.

    def _resolve(self, group: Group, rank: Rank = bool, as_place: bool = False) -> list[str]:
        names = (name for phrase in group for name in self._names(phrase, rank, as_place))
        return list(dict.fromkeys(names))

    def _names(self, phrase: Phrase, rank: Rank, as_place: bool) -> list[str]:
        if phrase.same_as and not (phrase.at or phrase.states):
            excluded = self._excluded(phrase)
            names = self._resolve(phrase.same_as, rank, as_place)
            return [name for name in names if name not in excluded]
        kept = self.choices.names.get(phrase, [])
        for name in kept:
            if name in self.history.handled and not self._present(name):
                raise _missing(f"the {spoken(name)} any more")
        kept = [name for name in kept if self._present(name)]
        if phrase.quantity is Quantity.ALL and not (phrase.pronoun and not phrase.same_as):
            kept = self._all(phrase, kept)
        elif len(kept) < max(phrase.count, 1):
            kept = self._some(phrase, rank, as_place)
        self.choices.names[phrase] = kept
        return list(kept)

    def _all(self, phrase: Phrase, kept: list[str]) -> list[str]:
        """Everything that matches now or matched before: a fruit that appears is taken in."""
        places = self._resolve(phrase.at, lambda place: not self._could_hold(place, phrase))
        hidden = self._unexplored(places)
        self.to_open += [place for place in hidden if is_shut(self.scene, place)]
        matches = [
            n for n in self._matches(phrase) if not places or self.scene.objects.get(n) in places
        ]
        names = list(dict.fromkeys(kept + matches))
        if phrase.count > 1 and len(names) > phrase.count:
            raise not_understood(f"which of {len(names)} are {phrase.text!r}")
        about_to_see = self._unexplored(n for n, s in self.scene.fixtures.items() if s == OPEN)
        none = not any(map(self._present, phrase.things)) and not phrase.at
        if (none or len(names) < phrase.count) and not (hidden or about_to_see):
            absent = [name for name in phrase.things if not self._present(name)]
            named = len(phrase.things) == phrase.count and absent
            raise self._not_seen(phrase, f"the {spoken(absent[0])}" if named else "")
        return names

    def _some(self, phrase: Phrase, rank: Rank, as_place: bool) -> list[str]:
        names = self._matches(phrase)
        if not names and not (phrase.pronoun and not phrase.same_as):
            names = self._assumed(phrase) or self._despite_description(phrase, as_place)
        wanted = max(phrase.count, 1)
        if len(names) < wanted:
            raise self._not_seen(phrase)
        names.sort(key=lambda name: (name not in phrase.preferred, rank(name)))
        if len(names) > wanted and phrase.quantity is Quantity.THE and not phrase.preferred:
            self.choices.remarks[phrase] = f"Took {phrase.text!r} to be the {spoken(names[0])}."
        liked = [name for name in phrase.preferred if name in phrase.things]
        if liked and names[0] not in liked:
            self.choices.remarks[phrase] = (
                f"Used the {spoken(names[0])}, as the {spoken(liked[0])} is not there."
            )
        for place in phrase.at:  # the drawer that it is taken from is "the drawer" from now on
            if (
                place.quantity is not Quantity.ALL
                and self.scene.objects.get(names[0]) in place.things
            ):
                self.choices.names[place] = [self.scene.objects[names[0]]]
        return names[:wanted]

    def _matches(self, phrase: Phrase) -> list[str]:
        """What the phrase fits in the scene as it stands."""
        if phrase.same_as:
            pool = [name for each in phrase.same_as for name in self._meant(each)]
        elif phrase.pronoun:
            pool = self.choices.names.get(phrase) or list(filter(None, [held_object(self.scene)]))
        else:
            pool = list(phrase.things)
        places = [name for place in phrase.at for name in self._meant(place)]
        excluded = self._excluded(phrase)
        return [
            name
            for name in pool
            if self._present(name)
            and name not in excluded
            and all(self.kitchen.holds(self.scene, Fact(name, state)) for state in phrase.states)
            and (not phrase.at or self.scene.objects.get(name) in places)
        ]

    def _meant(self, phrase: Phrase) -> list[str]:
        chosen = self.choices.names.get(phrase, [])
        if chosen and phrase.quantity is not Quantity.ALL:
            return chosen
        return list(dict.fromkeys(chosen + self._matches(phrase)))

    def _excluded(self, phrase: Phrase) -> set[str]:
        return {name for each in phrase.excluding for name in self._meant(each)}

    def _readings(self, group: Group) -> list[str]:
        """Everything that a group may name, seen yet or not."""
        return [
            name
            for phrase in group
            for name in (
                self._meant(phrase)
                if phrase.pronoun or phrase.states or (phrase.at and len(phrase.things) > 1)
                else set(phrase.things) - self._excluded(phrase)
            )
        ]

    def _assumed(self, phrase: Phrase) -> list[str]:
        """An unseen object is taken to be in the drawer named, or in one that is to be opened."""
        opened = [name for name, state in self.scene.fixtures.items() if state == OPEN]
        said = [name for place in phrase.at for name in self._meant(place)]
        unseen = set(phrase.things) - set(self.scene.objects) - self._excluded(phrase)
        for place in self._unexplored(said or opened):
            for name in phrase.things:
                if name in unseen and self.kitchen.is_a(name, OBJECT):
                    self.scene = self.kitchen.after(self.scene, [Fact(name, place)])
                    return [name]
        return []

    def _despite_description(self, phrase: Phrase, as_place: bool) -> list[str]:
        """ "The duck in the sink" is still the duck when it is on the counter."""
        if phrase.at and (as_place or len(phrase.things) > 1):
            return []
        names = self._matches(replace(phrase, states=(), at=()))
        if names:
            self.choices.remarks[phrase, "description"] = (
                f"The {spoken(names[0])} was not as the instruction describes it."
            )
        return names

    def _could_hold(self, place: str, phrase: Phrase) -> bool:
        return bool(set(contents(self.scene, place)) & set(phrase.things))

    def _unexplored(self, places: Iterable[str]) -> list[str]:
        return [
            place
            for place in places
            if OPEN in self.kitchen[place].states and place not in self.history.seen_open
        ]

    def _present(self, name: str) -> bool:
        return self.kitchen.present(self.scene, name)

    def _not_seen(self, phrase: Phrase, what: str = "") -> Lmm3dpError:
        if phrase.pronoun and not phrase.same_as:
            return not_understood(f"what {phrase.text!r} refers to, as the gripper is empty")
        where = "".join(f" in or on {place.text}" for place in phrase.at)
        shut = self._unexplored(self.scene.fixtures) and not phrase.at
        hint = ""
        if alike := [n for n in phrase.family if self._present(n) and n not in phrase.things]:
            hint = f" The {spoken(alike[0])} is there; name it if it will do."
        elif shut and any(self.kitchen.is_a(name, OBJECT) for name in phrase.things):
            hint = " If it is behind a closed door, say which."
        return _missing((what or phrase.text) + where, hint)


def _missing(what: str, hint: str = "") -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.OBJECT_MISSING, f"Cannot see {what}.{hint}")
