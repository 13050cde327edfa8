"""Jogs the hand by keys, along the base's axes."""

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import Pose
from lmm3dp_learning.teleop.source import Feed, Wish, Wishes

# Pairs of keys, forwards and backwards: along x, y and z, then about them.
_KEYS = "wsadrfljikqe"
_STEP, _TURN, _FINE = 0.01, np.radians(5), 0.2
# A held key repeats faster than the arm moves, and must not run ahead of it.
_LEAD, _LEAD_TURN = 0.04, np.radians(20)


class Keyboard:
    help = "Move along x with w/s, y with a/d, z with r/f; turn with l/j, i/k, q/e. Shift: finely."
    drives = True

    def perform(self, feed: Feed) -> Wishes:
        target = feed.hand
        while True:
            target = jogged(target, feed.hand, feed.keys)
            yield Wish(target)


def jogged(target: Pose, hand: Pose, keys: str) -> Pose:
    for key in (key for key in keys if key.lower() in _KEYS):
        axis, backwards = divmod(_KEYS.index(key.lower()), 2)
        step = np.eye(6)[axis] * (-1) ** backwards * (_FINE if key.isupper() else 1)
        moved = Pose(
            target.position + _STEP * step[:3],
            Rotation.from_rotvec(_TURN * step[3:]) * target.rotation,
        )
        if moved.distance_to(hand) <= max(_LEAD, target.distance_to(hand)) and (
            moved.angle_to(hand) <= max(_LEAD_TURN, target.angle_to(hand))
        ):
            target = moved
    return target
