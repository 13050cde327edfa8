"""The skill loop on a simulated world, with the noise and the disturbances of a scenario."""

from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.settings import Settings
from lmm3dp_evaluation.wiring import direct_executor
from lmm3dp_perception.field import FeatureField
from lmm3dp_perception.pipeline import FieldBuilder
from lmm3dp_planner.journal import Journal
from lmm3dp_policy.policy import Decision, Policy
from lmm3dp_policy.skill_loop import SkillLoop
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World


@dataclass(frozen=True)
class Networks:
    fields: FieldBuilder
    policy: Policy


class Rig:
    """Stands between the skill loop and its parts, and is the task loop's skill runner."""

    def __init__(
        self,
        settings: Settings,
        networks: Networks,
        world: World,
        scenario: Scenario,
        rng: np.random.Generator,
        motion_planner: str = "builtin",
        journal: Journal | None = None,
    ) -> None:
        self._networks, self._world, self._scenario, self._rng = networks, world, scenario, rng
        self._loop = SkillLoop(
            settings, self, self, direct_executor(settings, world, motion_planner)
        )
        self._journal = journal or Journal()
        self.attempts: list[str] = []
        self.errors: list[Lmm3dpError] = []

    def run(self, instruction: str, cancel: Event) -> None:
        self.attempts.append(instruction)
        try:
            self._loop.run(
                instruction, cancel, lambda n, made: self._journal.keyframe(made.as_choice(n))
            )
        except Lmm3dpError as error:
            self.errors.append(error)
            raise
        finally:
            for change in self._scenario.disturbances:
                if change.after_skill == len(self.attempts):
                    self._world.disturb(change)

    def observe(self, with_features: bool) -> FeatureField:
        observation = self._world.observe()
        self._journal.see(observation)
        self._journal.film(observation.frames["front"].color)
        return self._networks.fields.build(observation, with_features)

    def decide(self, instruction: str, field: FeatureField, step: int) -> Decision:
        decision = self._networks.policy.decide(instruction, field, step)
        ranges = {str(axis): bounds for axis, bounds in self._scenario.pose_noise.items()}
        noise = [self._rng.uniform(*ranges.get(axis, (0, 0))) for axis in "xyz"]
        keyframe = replace(decision.keyframe, pose=decision.keyframe.pose.translated(noise))
        return replace(decision, keyframe=keyframe)
