"""The clauses of one task, how far it has come through them, and the plan for the rest."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.scene import GRIPPER, Scene
from lmm3dp_planner.forms import REACHABLE, Fact, spoken
from lmm3dp_planner.kitchen import OPEN, UNLISTED_THING, Kitchen, Thing
from lmm3dp_planner.library import Step
from lmm3dp_planner.offline.arrangement import Arrangement
from lmm3dp_planner.offline.corrections import amended, standing_rule
from lmm3dp_planner.offline.grammar import grammar_of
from lmm3dp_planner.offline.grounding import Grounding
from lmm3dp_planner.offline.meaning import (
    Achieve,
    Clause,
    Mention,
    Move,
    Use,
    not_understood,
    phrases_in,
    require_traceable,
)
from lmm3dp_planner.offline.references import References
from lmm3dp_planner.offline.resolver import Choices, History, Resolver
from lmm3dp_planner.offline.search import Ban, Goal, search
from lmm3dp_planner.offline.untaught import untaught_motion
from lmm3dp_planner.proposals import Proposal, SkillMissing
from lmm3dp_planner.task import Plan, Task


class Agenda:
    def __init__(self, task: Task) -> None:
        self._task, self.library = task, task.library
        self._scene, self._arrangement = Scene(), Arrangement()  # of the latest look
        self._grammar = grammar_of(task.library)
        self._references = References(self._kitchen)
        self._clauses = self._references.link(self._parsed(task.instruction))
        contrasted = any(each.forbidden for each in self._clauses)  # "Do not ...; instead, ..."
        if any(isinstance(c.action, Use) or (c.instead and not contrasted) for c in self._clauses):
            raise not_understood("what is to be replaced")
        if all(isinstance(each.action, Mention) for each in self._clauses):
            raise not_understood(f"what to do in {task.instruction!r}")
        self._choices, self._history = Choices(), History()
        self._reached: set[Clause] = set()
        self._began: dict[Clause, int] = {}  # how many skills had run when its turn came
        self._corrections_taken = 0
        self._follow_lessons()

    def _parsed(self, instruction: str) -> list[Clause]:
        try:
            return self._grammar.parse(instruction)
        except Lmm3dpError:
            if proposal := untaught_motion(instruction, self.library):
                raise SkillMissing(proposal) from None
            raise

    @property
    def _kitchen(self) -> Kitchen:
        return self.library.kitchen

    def clauses(self) -> list[Clause]:
        """With the corrections so far."""
        self._take_corrections()
        return self._clauses

    def widen(self, found: Mapping[str, Thing]) -> None:
        """By the things found, and stand-ins for those that may yet be, as in a shut drawer."""
        named = (name for phrase in phrases_in(self._clauses) for name in phrase.things)
        things = {name: UNLISTED_THING for name in named if name not in self._kitchen.things}
        self.library = self.library.widened({**things, **found})

    def plan(self, scene: Scene, arrangement: Arrangement) -> Plan:
        """What a clause has reached stays a goal until a later clause says otherwise."""
        self._scene, self._arrangement = scene, arrangement
        self._history.note(scene, arrangement)
        choices, forbidden = self._choices, self._bans(scene)
        bans, kept = forbidden, list[Fact]()
        steps: list[str] = []
        standing: dict[str, Fact] = {}

        def take(more: list[str]) -> None:
            nonlocal scene, choices
            if more and not steps:  # from here on the scene is a forecast, which settles nothing
                choices = choices.copy()
            steps.extend(more)
            scene = self.library.apply(scene, more)

        for clause in self._clauses:
            grounding = Grounding(self._kitchen, scene, choices, self._history, avoided=bans)
            if clause.forbidden or not grounding.applies(clause):
                continue
            goal = grounding.goal(clause.action)
            if arrangement.observation:
                self.library = self.library.widened({}, grounding.spots)
            standing, kept = self._updated(standing, goal), _still_kept(kept, clause, goal)
            scene, bans = grounding.scene, forbidden + self._against(kept)
            if clause in self._reached:
                continue
            if not steps:
                self._began.setdefault(clause, len(self._task.attempts))
            take(self._search(scene, [Fact(place, OPEN) for place in grounding.to_open], bans))
            take(self._search(scene, list(standing.values()), bans))
            for step in grounding.to_run:
                if not self._has_run(step, clause):
                    take(self._lead_up_to(step, scene, bans))
            if not steps:
                self._require_empty(scene, grounding.emptied)
                self._reached.add(clause)
        take(self._search(scene, list(standing.values()), bans))
        return Plan(tuple(steps), " ".join(dict.fromkeys(choices.remarks.values())))

    def _require_empty(self, scene: Scene, places: list[str]) -> None:
        resolver = Resolver(self._kitchen, scene, self._choices, self._history)
        for place in filter(resolver.is_cluttered, places):
            raise Lmm3dpError(
                ErrorCode.OBJECT_MISSING,
                f"Something is still in the {spoken(place)} that no name in the things file "
                "fits. Take it out by hand, or turn it towards the camera and ask again.",
            )

    def _follow_lessons(self) -> None:
        rules = {lesson.id: standing_rule(lesson, self.library) for lesson in self._task.lessons}
        self._clauses += [clause for rule in rules.values() for clause in rule]
        self._rules = [str(number) for number, rule in rules.items() if rule]
        if unused := [str(number) for number, rule in rules.items() if not rule]:
            self._choices.remarks["lessons"] = (
                f"The offline planner cannot use lesson {', '.join(unused)}: it follows only "
                "plain prohibitions, such as 'Never touch ...'"
            )

    def _take_corrections(self) -> None:
        for text in self._task.corrections[self._corrections_taken :]:
            self._corrections_taken += 1
            try:
                self._amend(text)
            except Lmm3dpError as error:
                stopped = f"Stopped at the correction {text!r}. {error.message}"
                raise Lmm3dpError(error.code, stopped) from error

    def _amend(self, text: str) -> None:
        asked = (each for each in self._clauses if not each.forbidden)
        pending = [each for each in asked if each not in self._reached]
        for each in [each for each in pending if not isinstance(each.action, Mention)][:1]:
            self._references.focus(each)
        clauses = self._references.link(self._grammar.parse(text))
        for phrase in (each for each in phrases_in(clauses) if each.spelling):
            raise not_understood(f"{phrase.text!r} ({phrase.spelling})")  # or a slip ends the task
        for clause in clauses:
            self._clauses = amended(self._clauses, pending, clause, text)
            require_traceable(phrases_in(self._clauses))

    def rehearse(self, corrections: list[str]) -> None:
        """Raises what the next plan would, were these the task's corrections. Nothing changes."""
        shared = (self._task, self.library, self._grammar, self._scene, self._arrangement)
        copy = deepcopy(self, {id(each): each for each in shared})
        for text in corrections[self._corrections_taken :]:
            copy._amend(text)
        unsought = (p for p in phrases_in(copy._clauses, negative=False) if p.unlisted or p.extreme)
        relations = any(isinstance(c.action, Move) and c.action.relation for c in copy._clauses)
        if self._scene != Scene() and not (any(unsought) or relations):  # those take a new look
            copy.plan(self._scene, self._arrangement)

    def _bans(self, scene: Scene) -> list[Ban]:
        grounding = Grounding(self._kitchen, scene, self._choices, self._history)
        bans: list[Ban] = []
        for clause in self._clauses:
            if clause.forbidden and grounding.applies(clause):
                bans += grounding.bans(clause.action)
            elif clause.throughout and isinstance(clause.action, Achieve) and not clause.guards:
                bans += self._against(f for facts in grounding.bans(clause.action) for f in facts)
        return bans

    def _against(self, kept: Iterable[Fact]) -> list[Ban]:
        """The other states of fixtures that are to stay as they are."""
        return [
            (Fact(fact.subject, state),)
            for fact in kept
            for state in self._kitchen[fact.subject].states
            if state != fact.value
        ]

    def _has_run(self, step: Step, clause: Clause) -> bool:
        since = self._task.attempts[self._began.get(clause, len(self._task.attempts)) :]
        return any(attempt.step == step.sentence and not attempt.error for attempt in since)

    def _lead_up_to(self, step: Step, scene: Scene, bans: list[Ban]) -> list[str]:
        steps = self._search(scene, [f for f in step.preconditions if not f.negated], bans)
        if obstacle := self.library.obstacle(self.library.apply(scene, steps), step.sentence):
            raise Lmm3dpError(ErrorCode.NO_PLAN, obstacle)
        return [*steps, step.sentence]

    def _search(self, scene: Scene, goal: Goal, bans: list[Ban]) -> list[str]:
        scene = self._with_spots(scene, goal)
        self._refuse_the_impossible(scene, goal)
        steps = search(self.library, scene, goal, bans)
        if steps is None:
            for fact in goal:  # the cause may be a door that the look cannot tell
                self._kitchen.holds(scene, Fact(fact.value, REACHABLE))
            unmet = [self._kitchen.describe(f) for f in goal if not self._kitchen.holds(scene, f)]
            problem = f"No plan ends with this true: {', and '.join(unmet)}"
            if bans and search(self.library, scene, goal) is not None:
                lessons = f" (see lesson {', '.join(self._rules)})" if self._rules else ""
                problem += f". It would take a step that is forbidden{lessons}"
            raise _no_plan(problem)
        return steps

    def _with_spots(self, scene: Scene, goal: Goal) -> Scene:
        """A thing is at a spot if the look shows it so, and no step is to move it before."""
        objects, seen = dict(scene.objects), self._scene.objects
        for fact in goal:
            if (spot := self._kitchen.spots.get(fact.value)) and fact.value not in spot.anchors:
                names = (fact.subject, *spot.anchors)
                unmoved = all(scene.objects.get(name) == seen.get(name, "") for name in names)
                if unmoved and self._arrangement.holds(fact.subject, spot):
                    objects[fact.subject] = fact.value
        return replace(scene, objects=objects)

    def _updated(self, standing: dict[str, Fact], goal: Iterable[Fact]) -> dict[str, Fact]:
        """What was put next to a thing does not follow it about."""
        new = {fact.subject: fact for fact in goal}
        spots = self._kitchen.spots.items()
        lapsed = {at for at, its in spots if at not in its.anchors and new.keys() & its.anchors}
        lapsed |= {GRIPPER} & {fact.value for fact in new.values()}
        return {name: fact for name, fact in standing.items() if fact.value not in lapsed} | new

    def _refuse_the_impossible(self, scene: Scene, goal: Goal) -> None:
        kitchen = self._kitchen
        effects = {fact for step in self.library.steps.values() for fact in step.effects}
        for fact in goal:
            thing = kitchen[fact.subject]
            if (
                fact.value in thing.states
                and fact not in effects
                and not kitchen.holds(scene, fact)
            ):
                raise SkillMissing(
                    Proposal(
                        name=kitchen.skill_for(fact.subject),
                        purpose=f"It would make sure that {kitchen.describe(fact)}.",
                        instruction=self._task.instruction,
                    )
                )
            together = [each for each in goal if each.value == fact.value]
            names = " and the ".join(spoken(each.subject) for each in together)
            if fact.value == GRIPPER and len(together) > 1:
                raise _no_plan(f"The one gripper cannot hold the {names} at once")
            already = all(kitchen.holds(scene, each) for each in together)
            fits = already or kitchen.fits((each.subject for each in together), fact.value)
            if fact.value in kitchen.things and not fits:
                raise _no_plan(f"The {spoken(fact.value)} cannot take the {names}")


def _still_kept(kept: list[Fact], clause: Clause, goal: list[Fact]) -> list[Fact]:
    """ "Keep it closed" binds later steps, until a clause asks for its state in so many words."""
    if not isinstance(clause.action, Achieve) or clause.action.stage is not None:
        return kept
    released = {fact.subject for fact in goal}
    return [fact for fact in kept if fact.subject not in released] + goal * clause.exempts


def _no_plan(problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.NO_PLAN, f"{problem}. Ask for something else.")
