"""A bag's transforms. Unlike tf, this keeps what every publisher said, so a quarrel shows."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from lmm3dp_core.geometry import Pose
from lmm3dp_learning.bag_files import Bag, Unusable

_KINDS = ("TFMessage", "tfMessage")
_SAME_PLACE, _SAME_ANGLE = 0.01, np.radians(1)
_AROUND = 3  # changes to either side, in which a second publisher shows
_MOST_WAYS, _MOST_VISITS = 32, 100_000

Edge = tuple[str, str]  # parent, child


def same(one: Pose, other: Pose) -> bool:
    return one.distance_to(other) < _SAME_PLACE and bool(one.angle_to(other) < _SAME_ANGLE)


def frame_of(name: str) -> str:
    """ROS 1 allows a leading slash."""
    return name.lstrip("/")


class Frames:
    def __init__(self, bag: Bag, topics: Iterable[str]) -> None:
        self._static: dict[Edge, dict[tuple[float, ...], None]] = defaultdict(dict)
        # Rows of the time of recording and a pose, for each change.
        self._moving: dict[Edge, array[float]] = defaultdict(lambda: array("d"))
        self._neighbours: dict[str, dict[Edge, None]] = defaultdict(dict)
        held = [bag.require([each], _KINDS, "transforms") for each in topics if each in bag.kinds]
        for topic, at, message in bag.read(held):
            for each in message.transforms:
                edge = frame_of(each.header.frame_id), frame_of(each.child_frame_id)
                shift, turn = each.transform.translation, each.transform.rotation
                numbers = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
                self._neighbours[edge[0]][edge] = self._neighbours[edge[1]][edge] = None
                if topic.endswith("static"):
                    self._static[edge][numbers] = None
                elif tuple(self._moving[edge][-7:]) != numbers:
                    self._moving[edge].extend((at / 1e9, *numbers))

    def look_up(self, frame: str, reference: str, recorded: float) -> Pose | None:
        """`frame` in `reference`, or None if nothing joins them. Refuses two answers."""
        return self._agreed(self._ways(frame, reference), frame, reference, recorded)

    def below(self, frame: str, ancestor: str, recorded: float) -> Pose | None:
        """The same, by way of `frame`'s parents alone: what a camera's own driver says."""
        ways = self._ways(frame, ancestor, upwards=True)
        return self._agreed(ways, frame, ancestor, recorded)

    def link_of(self, optical: str) -> str | None:
        """The frame `<prefix>_link` that a driver hangs `<prefix>_..._optical_frame` from."""
        links = [name for name in self._neighbours if name.endswith("_link")]
        own = [name for name in links if optical.startswith(name.removesuffix("link"))]
        return max(own, key=len, default=None)

    def _agreed(
        self, ways: Iterator[list[Edge]], frame: str, reference: str, recorded: float
    ) -> Pose | None:
        answers = []
        for way in islice(ways, _MOST_WAYS):
            pose, at = Pose.from_xyzw([0, 0, 0]), frame
            for parent, child in way:
                step = self._pose((parent, child), recorded)
                pose, at = (step @ pose, parent) if at == child else (step.inverse() @ pose, child)
            answers.append(pose)
        for other in answers[1:]:
            if not same(answers[0], other):
                raise _quarrel(frame, reference, answers[0], other)
        return next(iter(answers), None)

    def _ways(self, start: str, end: str, upwards: bool = False) -> Iterator[list[Edge]]:
        waiting: list[tuple[list[str], list[Edge]]] = [([start], [])]
        for _ in range(_MOST_VISITS):
            if not waiting:
                return
            passed, way = waiting.pop()
            if passed[-1] == end:
                yield way
                continue
            for parent, child in self._neighbours.get(passed[-1], ()):
                following = parent if child == passed[-1] else child
                if following not in passed and (following == parent or not upwards):
                    waiting.append(([*passed, following], [*way, (parent, child)]))

    def _pose(self, edge: Edge, recorded: float) -> Pose:
        said = [*self._static.get(edge, ())]
        if edge in self._moving:
            rows = np.frombuffer(self._moving[edge]).reshape(-1, 8)
            now = max(int(np.searchsorted(rows[:, 0], recorded, "right")) - 1, 0)
            said.append(tuple(rows[now, 1:]))
            # A frame that truly moves does not come back to the very same numbers again and again.
            near = [tuple(row) for row in rows[max(now - _AROUND, 0) : now + _AROUND + 1, 1:]]
            if max(map(near.count, near)) >= _AROUND:
                said += near
        if not (np.isfinite(said).all() and np.array(said)[:, 3:].any(axis=1).all()):
            raise Unusable(f"the transform of {edge[1]} in {edge[0]} is no pose. Calibrate again")
        first, *others = (Pose.from_xyzw(numbers[:3], numbers[3:]) for numbers in said)
        for other in others:
            if not same(first, other):
                raise _quarrel(edge[1], edge[0], first, other)
        return first


def _quarrel(frame: str, reference: str, one: Pose, other: Pose) -> Unusable:
    return Unusable(
        f"two publishers give different transforms of {frame} in {reference}, "
        f"{1000 * one.distance_to(other):.0f} mm and {np.degrees(one.angle_to(other)):.0f} degrees "
        "apart. Stop one of them, or give the true poses by calibration:=FILE"
    )
