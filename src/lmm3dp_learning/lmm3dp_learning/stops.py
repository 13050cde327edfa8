"""Where a hand's path has a reason to stop: the corners among its pauses, and its grips."""

from collections.abc import Collection

import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_learning.hand_path import HandPath

SAME_PLACE = 0.018
# A stop this near the line between its neighbours, as a share of the shorter leg, is hesitation.
_ON_THE_WAY = 0.4


def find_stops(path: HandPath, grips: Collection[int]) -> list[int]:
    """Samples, in order. Each of `grips` is one."""
    last = len(path) - 1
    stops = sorted({0, last, *grips, *path.pauses(), *_bends(path.points, 0, last)})
    while True:
        weights = {
            stop: _weight(*path.points[[before, stop, after]])
            for before, stop, after in zip(stops, stops[1:], stops[2:], strict=False)
            if stop not in grips
        }
        if min(weights.values(), default=1) >= 1:
            break
        stops.remove(min(weights, key=weights.__getitem__))
    idle = (
        len(stops) > 2 and np.linalg.norm(path.points[last] - path.points[stops[-2]]) < SAME_PLACE
    )
    return stops[1 : -1 if idle and last not in grips else None]


def off_line(points: Array, start: Array, end: Array) -> Array:
    """The distance of each point from a segment."""
    line = end - start
    along = np.clip((points - start) @ line / max(line @ line, 1e-12), 0, 1)
    return np.asarray(np.linalg.norm(points - start - along[..., None] * line, axis=-1))


def _weight(before: Array, stop: Array, after: Array) -> float:
    """Under 1 if the path loses nothing without the stop."""
    leg = min(np.linalg.norm(stop - before), np.linalg.norm(after - stop))
    return float(off_line(stop, before, after) / max(SAME_PLACE, _ON_THE_WAY * float(leg)))


def _bends(points: Array, start: int, end: int) -> list[int]:
    """By Douglas and Peucker: a person may turn back without a pause."""
    off = off_line(points[start : end + 1], points[start], points[end])
    if off.max() < SAME_PLACE:
        return []
    bend = start + int(off.argmax())
    return [*_bends(points, start, bend), bend, *_bends(points, bend, end)]
