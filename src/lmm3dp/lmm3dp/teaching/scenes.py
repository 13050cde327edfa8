"""The scene that a recording's own simulator starts in."""

import numpy as np

from lmm3dp_core.kitchen_folder import DEFAULT_KITCHENS
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.tasks import CHORES, demonstration_scenario, scripted_tasks


def chore_scenario(kitchen: str, skill: str, sentence: str, seed: int) -> Scenario | None:
    """For a skill whose tool, and beads or spill, a toy kitchen's usual scene does not have."""
    if kitchen not in DEFAULT_KITCHENS or skill not in CHORES:
        return None
    tasks = [task for task in scripted_tasks(kitchen) if task.verb == skill]
    task = next((each for each in tasks if each.instruction == sentence), tasks[0])
    return demonstration_scenario(task, seed, np.random.default_rng(seed))
