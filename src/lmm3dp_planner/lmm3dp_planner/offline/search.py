"""The shortest plan for a goal, by pyperplan's A* over the skills' preconditions and effects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pyperplan.search import astar_search

from lmm3dp_core.scene import COUNTER, GRIPPER, Scene
from lmm3dp_planner.forms import Fact
from lmm3dp_planner.library import SkillLibrary, Step

MAX_EXPANSIONS = 5000

Goal = Sequence[Fact]
Ban = tuple[Fact, ...]  # facts that no step may make true together
_State = tuple[tuple[tuple[str, str], ...], tuple[tuple[str, str], ...]]


def search(
    library: SkillLibrary, scene: Scene, goal: Goal, bans: Sequence[Ban] = ()
) -> list[str] | None:
    problem = _Problem(library, _state(scene), goal, bans)
    steps: list[str] | None = astar_search(problem, problem.estimate)
    return steps


def _state(scene: Scene) -> _State:
    return tuple(scene.objects.items()), tuple(scene.fixtures.items())


def _scene(state: _State) -> Scene:
    return Scene(dict(state[0]), dict(state[1]))


@dataclass
class _Problem:
    """A pyperplan task whose successors come from the library, as STRIPS cannot count room."""

    library: SkillLibrary
    initial_state: _State
    goal: Goal
    bans: Sequence[Ban]
    expansions: int = 0

    @cached_property
    def _steps(self) -> list[Step]:
        """Of equally short plans, the first found takes things in the order they were named."""
        order = {fact.subject: index for index, fact in enumerate(self.goal)}
        return sorted(
            filter(self._checkable, self.library.steps.values()),
            key=lambda step: min((order.get(f.subject, 0) for f in step.effects), default=0),
        )

    @cached_property
    def _bans(self) -> list[Ban]:
        """No step that is left changes a fixture whose state is untold."""
        return [ban for ban in self.bans if all(map(self._can_tell, ban))]

    def _checkable(self, step: Step) -> bool:
        return all(map(self._can_tell, step.preconditions + step.effects))

    def _can_tell(self, fact: Fact) -> bool:
        return self.library.kitchen.can_tell(_scene(self.initial_state), fact)

    def goal_reached(self, state: _State) -> bool:
        return self._hold(_scene(state), self.goal)

    def estimate(self, node: Any) -> int:
        """An object out of place takes two steps, to grasp and to place; anything else, one."""
        scene = _scene(node.state)
        return sum(
            1 if GRIPPER in (fact.value, scene.objects.get(fact.subject, GRIPPER)) else 2
            for fact in self.goal
            if not self.library.kitchen.holds(scene, fact)
        )

    def get_successor_states(self, state: _State) -> Iterator[tuple[str, _State]]:
        self.expansions += 1
        if self.expansions > MAX_EXPANSIONS:
            return
        scene = _scene(state)
        for step in self._steps:
            if self._hold(scene, step.preconditions):
                after = self.library.kitchen.after(scene, step.effects)
                if self._tidy(scene, after) and not self._banned(scene, after):
                    yield step.sentence, _state(after)

    def _tidy(self, before: Scene, after: Scene) -> bool:
        """An object that is in the way goes on the counter, and nowhere else."""
        return all(
            place in (GRIPPER, COUNTER) or Fact(name, place) in self.goal
            for name, place in after.objects.items() - before.objects.items()
        )

    def _banned(self, before: Scene, after: Scene) -> bool:
        return any(self._hold(after, ban) and not self._hold(before, ban) for ban in self._bans)

    def _hold(self, scene: Scene, facts: Sequence[Fact]) -> bool:
        return all(self.library.kitchen.holds(scene, fact) for fact in facts)
