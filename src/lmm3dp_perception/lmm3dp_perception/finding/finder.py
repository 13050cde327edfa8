"""Says which segment each named thing is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.optimize import linear_sum_assignment

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import Observation
from lmm3dp_perception.finding.crops import cameras_of, crop
from lmm3dp_perception.finding.relief import Relief
from lmm3dp_perception.finding.segments import Segment, find_segments, heaped_in
from lmm3dp_perception.finding.siglip import JointEncoder

MAX_SEGMENTS = 48  # the largest are looked at

# What else a segment may be. Without these, the likeliest segment would pass for an absent thing.
RIVALS = (
    "apple", "appliance", "bag", "ball", "banana", "block", "blurry patch", "board", "book",
    "bottle", "bowl", "box", "cabinet", "cable", "can", "cloth", "cup", "handle", "jar", "knife",
    "lamp", "orange", "pan", "pen", "phone", "piece of fruit", "piece of metal",
    "piece of plastic", "piece of wood", "plant", "plate", "shoe", "sponge", "spoon", "tool", "toy",
    "vegetable",
)  # fmt: skip

# In cosines. A rival may be another word for the thing itself, so a name need not quite win.
_SLACK = 0.02
_FAMILIAR = 0.025  # more, for the colour that the thing had: it may since be half hidden
_DOUBTFUL = (-0.035, 0.01)  # margins at which the other cameras are asked too
_SAME_HUE = 0.06
_UNMOVED, _SAME_COLOR, _SAME_SIZE = 0.012, 0.03, 0.25


@dataclass(frozen=True)
class Sought:
    descriptions: tuple[str, ...]  # such as "red mug"; any one of them may fit
    portable: bool = False
    opens: bool = False
    holds: bool = False  # other things, in it or on it


@dataclass(frozen=True, eq=False)
class Findings:
    named: dict[str, Segment]
    unnamed: list[Segment]


class Finder(Protocol):
    def find(
        self, observation: Observation, relief: Relief, sought: Mapping[str, Sought]
    ) -> Findings: ...


@dataclass(frozen=True, eq=False)
class _Glance:
    segment: Segment
    centre: Array
    color: Array
    views: dict[str, Array]  # embeddings, by camera

    @property
    def embedding(self) -> Array:
        total = np.sum(list(self.views.values()), axis=0)
        return np.asarray(total / np.linalg.norm(total))

    @property
    def hue(self) -> Array:
        """Its colour, whatever the shade."""
        return np.asarray((self.color + 0.02) / (self.color + 0.02).sum())


class LikenessFinder:
    """Names segments by image-text similarity. One serves one bench: it recalls its last look."""

    def __init__(self, encoder: JointEncoder) -> None:
        self._encoder = encoder
        self._last_look: list[_Glance] = []
        self._hues: dict[str, Array] = {}

    def find(
        self, observation: Observation, relief: Relief, sought: Mapping[str, Sought]
    ) -> Findings:
        segments = find_segments(relief)[:MAX_SEGMENTS]
        glances = [self._glance(observation, relief, each) for each in segments]
        for glance in glances if sought else ():
            if _DOUBTFUL[0] < self._margins([glance], sought).max() < _DOUBTFUL[1]:
                self._view(observation, relief, glance, cameras=len(observation.frames))
        named = self._match(glances, sought)
        unfound = {name for name, each in sought.items() if each.portable and name not in named}
        vessels = [each.segment for name, each in named.items() if sought[name].holds]
        heaps = [
            self._glance(observation, relief, heap)
            for vessel in vessels
            if unfound and not vessel.furniture
            for heap in heaped_in(relief, vessel)
        ]
        named |= {n: each for n, each in self._match(heaps, sought).items() if n in unfound}
        self._last_look = glances + heaps
        self._hues = {name: each.hue for name, each in named.items()} | self._hues
        return Findings(
            {name: each.segment for name, each in named.items()},
            [each.segment for each in glances if each not in named.values()],
        )

    def _glance(self, observation: Observation, relief: Relief, segment: Segment) -> _Glance:
        members = segment.members
        centre, color = relief.points[members].mean(axis=0), relief.colors[members].mean(axis=0)
        for old in self._last_look:
            if _same_furniture(old.segment, segment) or (
                np.linalg.norm(old.centre - centre) < _UNMOVED
                and np.abs(old.color - color).max() < _SAME_COLOR
                and abs(len(old.segment.members) / len(members) - 1) < _SAME_SIZE
            ):
                return _Glance(segment, old.centre, old.color, old.views)
        glance = _Glance(segment, centre, color, {})
        self._view(observation, relief, glance, cameras=1)
        return glance

    def _view(
        self, observation: Observation, relief: Relief, glance: _Glance, cameras: int
    ) -> None:
        members = glance.segment.members
        for camera in cameras_of(relief, members)[:cameras]:
            if camera not in glance.views:
                picture = crop(observation, relief, members, camera)
                glance.views[camera] = self._encoder.picture(picture)

    def _match(self, glances: list[_Glance], sought: Mapping[str, Sought]) -> dict[str, _Glance]:
        """Each name goes to one segment at most, and each segment gets one name at most."""
        if not (glances and sought):
            return {}
        margins = self._margins(glances, sought)
        rows, columns = linear_sum_assignment(margins.clip(min=0), maximize=True)
        names = list(sought)
        return {
            names[column]: glances[row]
            for row, column in zip(rows, columns, strict=True)
            if margins[row, column] > 0
        }

    def _margins(self, glances: list[_Glance], sought: Mapping[str, Sought]) -> Array:
        """Positive where a segment (row) may be a thing (column)."""
        pictures = np.array([each.embedding for each in glances])
        fits = np.column_stack([self._fit(pictures, each.descriptions) for each in sought.values()])
        possible = [[_may_be(each.segment, thing) for thing in sought.values()] for each in glances]
        fits = np.where(possible, fits, -1)
        familiar = [[self._has_hue_of(each, name) for name in sought] for each in glances]
        best = np.maximum(fits.max(axis=1), self._fit(pictures, RIVALS))
        return np.asarray(fits - best[:, None] + _SLACK + _FAMILIAR * np.array(familiar))

    def _fit(self, pictures: Array, descriptions: tuple[str, ...]) -> Array:
        texts = self._encoder.texts(as_captions(descriptions))
        return np.asarray((pictures @ texts.T).max(axis=1))

    def _has_hue_of(self, glance: _Glance, name: str) -> bool:
        return name in self._hues and np.abs(glance.hue - self._hues[name]).max() < _SAME_HUE


def as_captions(descriptions: Sequence[str]) -> list[str]:
    return [f"a photo of a {each}." for each in descriptions]


def _same_furniture(old: Segment, new: Segment) -> bool:
    """Its roof stays where it is, whatever its door does."""
    moved = np.linalg.norm(old.outline.centre - new.outline.centre) + abs(old.top - new.top)
    return bool(old.furniture and new.furniture and moved < _UNMOVED)


def _may_be(segment: Segment, thing: Sought) -> bool:
    return not thing.portable if segment.furniture else not thing.opens
