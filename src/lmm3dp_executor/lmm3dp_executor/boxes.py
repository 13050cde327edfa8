"""A cloud as boxes, which is how MoveIt's planning scene takes it."""

import numpy as np
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array

_CELL = 0.04
# Half the spacing of the arm's surface points, and then some.
_SURFACE_SLACK = 0.012


def bounding_boxes(points: Array, padding: float) -> Array:
    """(m, 2, 3) low and high corners: one box around the points (n, 3) of each cell of a grid."""
    cells, cell_of = np.unique(np.floor(points / _CELL), axis=0, return_inverse=True)
    low, high = np.full(cells.shape, np.inf), np.full(cells.shape, -np.inf)
    np.minimum.at(low, cell_of.ravel(), points)
    np.maximum.at(high, cell_of.ravel(), points)
    return np.stack([low - padding, high + padding], axis=1)


def clear_of(boxes: Array, surface: Array) -> Array:
    """The boxes that do not touch a surface, given as points (n, 3) about 2 cm apart."""
    reach = np.ptp(boxes, axis=1) / 2 + _SURFACE_SLACK
    centres = boxes.mean(axis=1)
    nearby = KDTree(surface).query_ball_point(centres, reach.max(axis=1), p=np.inf)
    touched = [
        bool(near) and (np.abs(surface[near] - centre) < half).all(axis=1).any()
        for near, centre, half in zip(nearby, centres, reach, strict=True)
    ]
    return boxes[~np.array(touched, bool)]
