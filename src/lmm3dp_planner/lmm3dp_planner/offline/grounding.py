"""Turns an action into a goal for one scene, and judges a condition in it."""

from dataclasses import dataclass, field, replace
from itertools import permutations

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_planner.forms import EMPTY, HELD, Fact, Form, spoken
from lmm3dp_planner.kitchen import CONTAINER, SURFACE, contents, is_shut
from lmm3dp_planner.library import Step
from lmm3dp_planner.offline.meaning import (
    Achieve,
    Action,
    Check,
    Clause,
    Condition,
    Group,
    Move,
    Quantity,
    Remove,
    Stack,
    Touch,
    not_understood,
    roots,
)
from lmm3dp_planner.offline.references import suits
from lmm3dp_planner.offline.resolver import Resolver, missing
from lmm3dp_planner.offline.search import Ban


@dataclass
class Grounding(Resolver):
    """Grounds one clause."""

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
        self.resolve(action.items)
        return []

    def bans(self, action: Action) -> list[Ban]:
        """What must not come about if the action is forbidden, on any reading of its phrases."""
        names = self.readings(action.items)
        match action:
            case Move(to=[_, *_]):
                return [(Fact(n, place),) for n in names for place in self.readings(action.to)]
            case Achieve():
                forms = [(f, n) for f in action.forms for n in names or [""]]
                return [
                    Step.of(f, n).effects for f, n in forms if not n or suits(self.kitchen, f, n)
                ]
            case Stack():
                return [(Fact(top, base),) for top, base in permutations(names, 2)]
            case Touch() | Move() | Remove():
                places = (GRIPPER, *self.kitchen.select(CONTAINER, SURFACE))
                return [(Fact(n, v),) for n in names for v in self.kitchen[n].states or places]
        raise not_understood("what is forbidden")

    # Actions.

    def _move(self, move: Move) -> list[Fact]:
        places = {name for phrase in move.to for name in phrase.things}
        items = self.resolve(move.items, lambda name: self.scene.objects.get(name) in places)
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

        places_meant = self.resolve(move.to, fitness, as_place=True)
        if not places_meant:
            raise missing(f"{move.to[0].text} that is as described")
        if any(phrase.quantity is Quantity.ALL for phrase in move.items):
            items = [name for name in items if name not in places_meant]
        if len(places_meant) > 1 and not all(phrase.loose for phrase in move.to):
            raise not_understood(f"how that can go in {move.to[0].text!r}, all at once")
        return [Fact(name, min(places_meant, key=fitness)) for name in items]

    def _to_remove(self, items: Group) -> list[str]:
        names = []
        for phrase in items:
            sources = {name for place in phrase.at for name in place.things}
            if sources == {COUNTER}:
                raise not_understood("where to put what is on the counter")
            for name in self.resolve((phrase,), lambda n: self.scene.objects.get(n) == COUNTER):
                came_from = self.history.first_places.get(name), self.scene.objects.get(name)
                if not sources or sources.intersection(came_from) or name in self.history.handled:
                    names.append(name)
        return names

    def _stack(self, stack: Stack) -> list[Fact]:
        bowls = self.resolve(stack.items)
        if len(bowls) < 2:
            raise missing("a second one to stack with")
        ground = self.resolve(stack.to, as_place=True)
        where = self.scene.objects
        bowls = sorted(
            bowls,
            key=lambda bowl: (
                where.get(bowl) in (*bowls, GRIPPER),
                bool(ground) and where.get(bowl) not in ground,
            ),
        )
        bowls = self.choices.stacks.setdefault(frozenset(bowls), bowls)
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
        for name in self.resolve(action.items, rank) if action.items else [""]:
            forms = [form for form in action.forms if not name or suits(self.kitchen, form, name)]
            if not forms:
                raise not_understood(f"how to do that with the {spoken(name)}")
            toggled = min(forms, key=lambda form: achieved(form, name))
            step = Step.of(self.choices.forms.setdefault((action, name), toggled), name)
            if step.effects and all(fact.subject != HELD for fact in step.effects):
                goal += step.effects if action.stage is None else [step.effects[action.stage]]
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
        places = [name for phrase in check.at for name in self.matches(phrase)]
        verdicts = []
        for phrase in check.items:
            names = self.matches(phrase)
            true = [
                name
                for name in names
                if (not check.state or self.kitchen.holds(self.scene, Fact(name, check.state)))
                and (not check.at or self.scene.objects.get(name) in places)
            ]
            hidden = self.unexplored(names if check.state == EMPTY else places)
            if any(is_shut(self.scene, place) for place in hidden) and not (
                check.at and (true or (names and len(phrase.things) == 1))
            ):
                raise Lmm3dpError(
                    ErrorCode.NO_PLAN,
                    f"The {spoken(hidden[0])} is not open, so the condition cannot be checked. "
                    "Ask to open it first.",
                )
            every = phrase.quantity is Quantity.ALL and phrase.count != 1
            if every and not phrase.text.startswith("any"):
                verdicts.append(len(true) == len(names) >= max(phrase.count, 1))
            else:
                verdicts.append(len(true) >= max(phrase.count, 1))
            meant = [name for name in names if (name in true) != check.negated]
            root, *others = roots((phrase,))
            if meant and not others and root not in self.choices.names:
                if root.singular:
                    self.choices.names[root] = meant[:1]
                elif root is phrase and not check.negated:  # "if any drawer is open, close it"
                    self.choices.names[root] = meant
                    self.choices.complete.add(root)
        return all(verdicts) != check.negated
