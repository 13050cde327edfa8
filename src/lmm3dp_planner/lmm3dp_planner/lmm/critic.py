"""The paper's critic: a separate request with the images and the plan, but no instruction."""

from collections.abc import Sequence
from threading import Event

from lmm3dp_core.observation import Observation
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.lmm.model import Model
from lmm3dp_planner.lmm.replies import CriticReply


class LmmCritic:
    def __init__(self, model: Model) -> None:
        self._model = model

    def review(
        self, library: SkillLibrary, observation: Observation, plan: Sequence[str], cancel: Event
    ) -> str | None:
        # The plan holds only the library's own sentences, so no word of the user's comes with it.
        reply = self._model.ask(
            "critic",
            CriticReply,
            cancel,
            observation,
            library=library,
            plan=plan,
            holding=observation.robot.holding,
        )
        return None if reply.feasible else reply.reason or "The critic gave no reason."
