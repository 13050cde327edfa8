"""The protocol of a demonstration's source."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import Observation, RobotState

TICK = 0.04


@dataclass(eq=False)
class Move:
    """One of the executor's own moves. It goes on for as long as each wish names it."""

    keyframe: Keyframe
    cloud: Array
    ended: bool = False
    refusal: str = ""  # why it did not get there


@dataclass(frozen=True)
class Wish:
    pose: Pose | None = None  # None: stop where the hand is
    toggle_gripper: bool = False
    mark: bool = False
    move: Move | None = None  # in place of the pose and the gripper


Wishes = Generator[Wish, None, None]


class Feed(Protocol):
    """What a source may know. Its fields are new at each tick."""

    time: float
    state: RobotState
    hand: Pose
    keys: str  # typed since the tick before

    def observe(self) -> Observation:
        """Waits for new images."""


class Source(Protocol):
    help: str
    drives: bool  # false if a person moves the arm itself

    def perform(self, feed: Feed) -> Wishes:
        """One take: a wish at each tick. It may end the take by returning."""


class HandGuiding:
    help = "Guide the arm by hand. Do not choose Programming in Desk."
    drives = False

    def perform(self, feed: Feed) -> Wishes:
        while True:
            yield Wish()
