"""A kitchen in words: where each object is and how each fixture stands."""

from dataclasses import dataclass, field

COUNTER = "counter"
GRIPPER = "gripper"


@dataclass(frozen=True)
class Scene:
    """Objects that are not named are absent, or unseen."""

    objects: dict[str, str] = field(default_factory=dict)  # pineapple: sink, red_bowl, gripper...
    fixtures: dict[str, str] = field(default_factory=dict)  # left_drawer: open, faucet: off...
