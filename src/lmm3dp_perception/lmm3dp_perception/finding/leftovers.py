"""What depth shows of things that the trained reader has no name for."""

from collections.abc import Collection, Sequence

import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_perception.finding.outline import Outline
from lmm3dp_perception.finding.relief import Relief
from lmm3dp_perception.finding.segments import find_segments, heaped_in, lying_in
from lmm3dp_perception.finding.sightings import pixels_of
from lmm3dp_perception.scene_reader import Claim, Reading

_WHOLLY = 0.8


def places_with_leftovers(
    relief: Relief,
    frame: CameraFrame,
    reading: Reading,
    upheld: Sequence[Claim],
    places: Collection[str],
) -> set[str]:
    """The furniture, basins and bowls that hold something which no upheld claim covers."""

    def pixels(points: Array) -> Array:
        shown = np.zeros(frame.depth.shape, bool)
        shown[tuple(pixels_of(frame, points).T)] = True
        return shown

    def owners(shown: Array, share: float = 0.5) -> list[str]:
        return [each.name for each in upheld if each.pixels[shown].mean() > share]

    segments = find_segments(relief)
    furniture = [Outline.around(relief.points[each.members]) for each in segments if each.furniture]
    loose = [(relief, each) for each in segments if not each.furniture]
    sunken = [(relief.basin, each) for each in lying_in(relief.basin)] if relief.basin else []
    cluttered = set()
    for where, segment in loose + sunken:
        shown = pixels(where.measured[segment.members])
        if not (shown.any() and segment.bulky):
            continue
        housed = any(each.beyond(segment.outline.centre) < 0 for each in furniture)
        if (housed or where is relief.basin) and not owners(shown):
            cluttered.add(reading.word_at(shown, places))
        # A bowl that is of one piece with what it stands on would pass for a heap itself.
        for vessel in set(owners(shown, _WHOLLY)) & set(places):
            heaps = (each for each in heaped_in(where, segment) if each.bulky)
            views = (pixels(where.measured[each.members]) for each in heaps)
            if any(view.any() and set(owners(view)) <= {vessel} for view in views):
                cluttered.add(vessel)
    return cluttered
