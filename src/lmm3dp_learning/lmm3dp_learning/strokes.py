"""Makes each pull that ended at a hard stop as long as the longest of its sentence.

From a few demonstrations the policy cannot learn how far a drawer has still to go, and pulls too
little. Too far is harmless, since a straight move ends on contact.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from torch import Tensor

_STOPPED_SHORT = 0.002

Steps = list[dict[str, Tensor]]


def equalise_pulls(demonstrations: Iterable[tuple[str, Steps]], enough: int) -> None:
    """Changes the labels in place, for each instruction that has not `enough` to learn from."""
    pulls = defaultdict(list)
    for instruction, steps in demonstrations:
        for number, (step, following) in enumerate(pairwise(steps)):
            if step["holding"] and not step["flags"][1]:
                aim = step["position"] - step["hand_position"]
                left = (step["position"] - following["hand_position"]) @ aim / aim.norm()
                pulls[instruction, number].append((step, aim, left > _STOPPED_SHORT))
    for group in (group for group in pulls.values() if len(group) < enough):
        longest = max(float(aim.norm()) for _, aim, _ in group)
        for step, aim, stopped in group:
            if stopped:
                step["position"] = step["anchor"] = (
                    step["hand_position"] + aim * longest / aim.norm()
                )
