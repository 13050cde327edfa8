"""The offline critic: it holds the next step's preconditions against the scene."""

from collections.abc import Sequence
from threading import Event

from lmm3dp_core.observation import Observation
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.offline.belief import Belief


class OfflineCritic:
    def __init__(self, belief: Belief) -> None:
        self._belief = belief

    def review(
        self, library: SkillLibrary, observation: Observation, plan: Sequence[str], cancel: Event
    ) -> str | None:
        return library.obstacle(self._belief.look(observation), plan[0])
