"""Puts a bag's messages on one clock: that of the joint states, be it real or simulated.

A message has its stamp and the time of its recording. The joint states show how the two relate,
and a topic on which they relate otherwise has either a clock of its own or a long way to travel.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import median_filter

from lmm3dp_cameras.health import MAX_DELAY, MAX_LEAD
from lmm3dp_core.geometry import Array

_USUAL_DELAY = 0.15  # of an image, beyond that of a joint state
_JUMP = 0.5
_STEADY_OVER = 9  # messages
_GOOD_FIT, _CLEARLY_BETTER = 0.5, 0.05


@dataclass(frozen=True, eq=False)
class Clock:
    recorded: Array  # rising
    times: Array
    broken: bool  # the stamps jump or stand still, so `times` are those of recording
    _delays: list[float] = field(default_factory=list)  # leads that proved to be no clock's

    @classmethod
    def of(cls, recorded: Array, stamps: Array) -> "Clock":
        stamps = np.where(stamps > 0, stamps, recorded)
        # A paused simulation, or a busy recorder, lets the stamps fall behind; that is no jump.
        steps = np.diff(np.maximum.accumulate(_steady(stamps - recorded)))
        jumps = (steps > _JUMP).any() or _goes_back(stamps)
        broken = bool(jumps or (not np.ptp(stamps) and np.ptp(recorded)))
        return cls(recorded, recorded if broken else stamps, broken)

    def at(self, recorded: Array) -> Array:
        """What it showed when these were recorded."""
        ahead = np.interp(recorded, self.recorded, self.times - self.recorded)
        return np.asarray(recorded + ahead)

    def time(
        self, recorded: Array, stamps: Array, fit: Callable[[Array], float] | None = None
    ) -> tuple[Array, float]:
        """The times of a topic's messages, and the largest lead of its stamps if that is in doubt.

        `fit` says how well, from -1 to 1, the messages go with the arm's motion at given times.
        """
        arrivals = self.at(recorded)
        stamps = np.where(stamps > 0, stamps, arrivals)
        leads = _steady(stamps - arrivals)
        if leads.min() > -_USUAL_DELAY and leads.max() < MAX_LEAD:
            return stamps, 0.0
        corrected, lead = stamps - leads, float(leads[np.abs(leads).argmax()])
        as_stamped, as_corrected = (fit(stamps), fit(corrected)) if fit else (0.0, 0.0)
        if as_corrected > as_stamped + _CLEARLY_BETTER:
            return corrected, lead
        behind = np.quantile(leads, 0.75) < MAX_LEAD and np.median(leads) > -MAX_DELAY
        late = behind and not _goes_back(stamps)
        if as_stamped > as_corrected + _CLEARLY_BETTER:
            self._delays.append(lead)
        is_delay = any(abs(lead - delay) < _USUAL_DELAY for delay in self._delays)
        if is_delay or (late and as_stamped >= max(as_corrected, _GOOD_FIT)):
            return stamps, 0.0
        return stamps if late and lead < 0 else corrected, lead


def _goes_back(stamps: Array) -> bool:
    return bool((np.diff(_steady(stamps)) < -_USUAL_DELAY).any())


def _steady(values: Array) -> Array:
    return np.asarray(median_filter(values, _STEADY_OVER, mode="mirror"))
