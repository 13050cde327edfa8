"""How far a door's or a drawer's front stands out, given the pixels that show it."""

from dataclasses import dataclass

import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_perception.finding.outline import Side
from lmm3dp_perception.finding.sightings import points_of

_FLAT = 0.008  # of a face, as noisy depth shows it
_MIN_POINTS, _MAX_POINTS = 60, 2000
_FURTHEST = 0.35  # that the roof is looked for behind the front
_DROP = 0.006  # this far below the roof, a reading is off it
_WINDOW = 0.12  # of the image's width: how far around the front's pixels the roof may show
_STRIPS = 3  # a hinged door stands out most at one end


@dataclass(frozen=True, eq=False)
class _Front:
    side: Side
    points: Array
    top: float


def stands_out(frame: CameraFrame, shown: Array) -> float | None:
    """Metres from the roof's edge to the front's face, where that is most. None if unseen."""
    if not (front := _find_front(points_of(frame, shown), frame.pose.position)):
        return None
    eye, side = frame.pose.position, front.side
    points = points_of(frame, _around(shown))
    along, out = side.locate(points)
    near = (np.abs(along) < side.width) & (out > -_FURTHEST) & (out < _FURTHEST / 2)
    points, along, out = points[near], along[near], out[near]
    over = (np.abs(along) < side.width / 2) & (out < -3 * _FLAT) & (points[:, 2] > front.top)
    if over.sum() < _MIN_POINTS or (height := np.median(points[over, 2])) >= eye[2]:
        return None
    # Noise moves a reading along its ray, but not where that ray meets the roof's plane.
    points = points[points[:, 2] < height + 2 * _FLAT]
    rays = (points - eye) / np.maximum(eye[2] - points[:, 2:], _FLAT)
    along, out = side.locate(eye + rays * (eye[2] - height))
    on_roof = points[:, 2] > height - _DROP
    # The rays that pass just before the edge meet its face less than `_DROP` below it.
    overshoot = _DROP * max(0, side.locate(eye)[1] / (eye[2] - height))
    face_along, face_out = side.locate(front.points)
    gaps = []
    for middle in (np.arange(_STRIPS) - (_STRIPS - 1) / 2) * side.width / _STRIPS:
        strip, face = (
            np.abs(each - middle) < side.width / _STRIPS / 2 for each in (along, face_along)
        )
        if min(on_roof[strip].sum(), face.sum()) >= _MIN_POINTS:
            edge = _end_of_run(out[strip], on_roof[strip]) - overshoot
            gaps.append(float(np.median(face_out[face]) - edge))
    return max(gaps, default=None)


def _around(shown: Array) -> Array:
    margin, pixels = round(_WINDOW * shown.shape[1]), np.argwhere(shown)
    (top, left), (bottom, right) = (
        (pixels.min(axis=0) - margin).clip(0),
        pixels.max(axis=0) + margin,
    )
    window = np.zeros_like(shown)
    window[top:bottom, left:right] = True
    return window


def _find_front(points: Array, eye: Array) -> _Front | None:
    """The upright plane that most of the points lie in."""
    if len(points) < _MIN_POINTS:
        return None
    low, high = np.quantile(points[:, 2], [0.1, 0.9])
    upright = points[
        (points[:, 2] > low + 0.3 * (high - low)) & (points[:, 2] < high - 0.15 * (high - low))
    ]
    if len(upright) < _MIN_POINTS:
        return None
    angles = np.radians(np.arange(0, 180, 0.5))
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    upright = upright[:: 1 + len(upright) // _MAX_POINTS]
    offsets = (upright[:, :2] - upright[:, :2].mean(axis=0)) @ normals.T
    bins = ((offsets - offsets.min()) / (_FLAT / 4)).astype(int)
    votes = [np.convolve(np.bincount(each), np.bartlett(9), "same") for each in bins.T]
    best = int(np.argmax([each.max() for each in votes]))
    face = upright[np.abs(bins[:, best] - votes[best].argmax()) <= 6]
    if len(face) < _MIN_POINTS:
        return None
    centre = np.median(face[:, :2], axis=0)
    outward = normals[best] * np.sign((eye[:2] - centre) @ normals[best])
    tangent = np.array([-outward[1], outward[0]])
    first, last = np.quantile((face[:, :2] - centre) @ tangent, [0.03, 0.97])
    side = Side(centre + tangent * (first + last) / 2, outward, last - first, _FURTHEST)
    return _Front(side, face, float(np.quantile(face[:, 2], 0.98)))


def _end_of_run(positions: Array, inside: Array) -> float:
    """Where the stretch ends that is most surely inside, though single readings err."""
    order = np.argsort(positions)
    tally = np.cumsum(np.where(inside[order], 1, -1))
    return float(positions[order][np.argmax(tally - np.minimum.accumulate(tally))])
