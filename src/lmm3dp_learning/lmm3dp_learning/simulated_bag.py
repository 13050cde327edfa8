"""Reads a simulator's bag by the simulator's time, in which a busy machine left no gap or pause."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lmm3dp_core.robot_clock import SIMULATED_TIME
from lmm3dp_learning.bag_files import Bag

_SECOND = 10**9


def on_simulated_time(bag: Bag) -> Bag:
    """The same bag, if it is not of one run of the simulator."""
    if bag.kinds.get(SIMULATED_TIME) != "TimeReference":
        return bag
    ticks = [
        (_nanoseconds(tick.header.stamp), _nanoseconds(tick.time_ref))
        for _, _, tick in bag.read([SIMULATED_TIME])
    ]
    return _SimulatedBag(bag, ticks) if (np.diff(ticks, axis=0) > 0).all() else bag


class _SimulatedBag(Bag):
    """Each stamp and time of recording is earlier, by what the simulator had lost until then."""

    def __init__(self, bag: Bag, ticks: list[tuple[int, int]]) -> None:
        self._bag, self.kinds, self._start = bag, bag.kinds, ticks[0][0]
        self._wall, simulated = (np.array(ticks) - ticks[0]).T.astype(float)
        self._lost = self._wall - simulated
        self._recorded: dict[int, set[int]] = {}  # the bag's own times, by those handed out

    def read(self, topics: Iterable[str], at: int | None = None) -> Iterator[tuple[str, int, Any]]:
        topics = list(topics)
        for own in [None] if at is None else sorted(self._recorded[at]):
            for topic, recorded, message in self._bag.read(topics, own):
                if hasattr(message, "header"):
                    stamp = message.header.stamp
                    stamp.sec, stamp.nanosec = divmod(self._earlier(_nanoseconds(stamp)), _SECOND)
                earlier = self._earlier(recorded)
                self._recorded.setdefault(earlier, set()).add(recorded)
                yield topic, earlier, message

    def _earlier(self, time: int) -> int:
        return time - round(np.interp(time - self._start, self._wall, self._lost))


def _nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * _SECOND + int(stamp.nanosec)
