"""A kitchen in words: where each object is and how each fixture stands."""

from dataclasses import dataclass, field

COUNTER = "counter"
GRIPPER = "gripper"
ELSEWHERE = "elsewhere"  # in view, but at no place that has a name
UNKNOWN_OBJECT = "unknown_object"  # in the gripper, and not recognised
UNTOLD = "untold"  # the state of a fixture that a look cannot tell
UNSEEN = "unseen"  # that of a fixture or a place that it has not found


@dataclass(frozen=True)
class Scene:
    """Objects that are not named are absent, or unseen."""

    objects: dict[str, str] = field(default_factory=dict)  # pineapple: sink, red_bowl, gripper...
    fixtures: dict[str, str] = field(default_factory=dict)  # left_drawer: open, faucet: off...
