"""The time by which a reading is overdue and a move too long.

For a real robot that is the wall's. A simulator on a busy machine falls behind the wall, and then
every limit waits for it. Stamps are always the wall's, so no other client need know.
"""

import time
from collections.abc import Callable

from lmm3dp_core.advice import command

SIMULATED_TIME = "/simulator/time"
TICK = 0.1  # simulated seconds between two of its messages
FROZEN = 15.0  # seconds without one, after which the wall's time counts again


class RobotClock:
    """It counts the ticks that it is told of, so a listener that was starved sees no leap."""

    def __init__(self, wall: Callable[[], float] = time.monotonic) -> None:
        self._wall = wall
        # Its own time and the wall's at the last tick: one value, as other threads read it.
        self._last_tick: tuple[float, float] | None = None

    @property
    def simulated(self) -> bool:
        return self._last_tick is not None

    @property
    def frozen(self) -> bool:
        return self._last_tick is not None and self._wall() - self._last_tick[1] > FROZEN

    def now(self) -> float:
        """Seconds. It never goes back, and never runs faster than the wall's."""
        if (last_tick := self._last_tick) is None:
            return self._wall()
        then, heard = last_tick
        silence = self._wall() - heard
        return then + min(silence, TICK) + max(silence - FROZEN, 0)

    def tick(self) -> None:
        self._last_tick = self.now(), self._wall()

    def advice(self, for_a_driver: str) -> str:
        """What to do about something overdue."""
        if self.frozen:
            return (
                f"The simulator has stood still for over {FROZEN:.0f} s. Close other programs if "
                "the machine is busy; otherwise start the graph again."
            )
        if self.simulated:
            return (
                f"The simulator runs. End an injected fault by {command('inject', 'none')}, or "
                "check that every command has the graph's launch arguments."
            )
        return for_a_driver
