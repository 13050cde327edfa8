"""How fast the simulator's node steps: in real time, or as slowly as a busy machine needs."""

import time
from collections.abc import Callable

from lmm3dp_sim.franka import CONTROL_PERIOD

_MAX_LAG = 0.2  # seconds; what a busy machine loses beyond this is not made up
_GUARD_IS_LATE = 0.45  # of the way to a reflex
_TIME_TO_ANSWER = 3.0  # seconds of the wall for the rest of that way


class Pace:
    """Time slows as a moving arm nears its reflex.

    A guard has normally stopped it before then. One that lacks CPU so gets the time to.
    """

    def __init__(
        self,
        wall: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._wall, self._sleep = wall, sleep
        self._due, self._nearest = wall(), _GUARD_IS_LATE

    def rest(self, moving: bool, share_of_reflex: float) -> None:
        """After each step."""
        now, before = self._wall(), self._nearest
        self._due = max(self._due + CONTROL_PERIOD, now - _MAX_LAG)
        self._nearest = max(min(share_of_reflex, 1), before if moving else _GUARD_IS_LATE)
        waiting = moving * _TIME_TO_ANSWER * (self._nearest - before) / (1 - _GUARD_IS_LATE)
        self._sleep(max(self._due - now, CONTROL_PERIOD / 2, waiting))  # never in a burst
