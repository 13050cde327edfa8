"""The large flat faces of a relief: the boards, walls and doors that furniture is made of."""

from dataclasses import dataclass

import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_perception.finding.relief import Relief, pieces

THICKNESS = 0.012  # of a face, as noisy depth shows it

_ALIGNED = np.cos(np.radians(35))
_MIN_LENGTH, _MIN_POINTS = 0.12, 60
_SEEDS, _MAX_TRIES = 80, 60


@dataclass(frozen=True, eq=False)
class Panel:
    members: Array
    centre: Array
    normal: Array

    @property
    def level(self) -> bool:
        return bool(abs(self.normal[2]) > 0.95)


def find_panels(relief: Relief) -> list[Panel]:
    """Takes the plane that most points agree with, again and again."""
    points, normals = relief.points, relief.normals
    panels, free = [], np.arange(len(points))
    for _ in range(_MAX_TRIES):
        if len(free) < _MIN_POINTS:
            break
        seeds = free[:: max(1, len(free) // _SEEDS)]
        agree = _on_planes(relief, free, points[seeds], normals[seeds])
        members = free[agree[:, agree.sum(axis=0).argmax()]]
        if len(members) < _MIN_POINTS:
            break
        for _ in range(2):
            centre, directions = _fit(points[pieces(points, members)[0]])
            closer = free[_on_planes(relief, free, centre[None], directions[2:])[:, 0]]
            members = closer if len(closer) >= _MIN_POINTS else members
        piece = pieces(points, members, 1.5 * THICKNESS)[0]
        centre, directions = _fit(points[piece])
        if len(piece) >= _MIN_POINTS and np.ptp(points[piece] @ directions[0]) > _MIN_LENGTH:
            panels.append(Panel(piece, centre, directions[2]))
        free = np.setdiff1d(free, piece if len(piece) >= _MIN_POINTS else members)
    return panels


def _on_planes(relief: Relief, among: Array, origins: Array, normals: Array) -> Array:
    """Whether each point (rows) lies in each plane (columns), and faces as it does."""
    distances = relief.points[among] @ normals.T - (origins * normals).sum(axis=1)
    return (np.abs(distances) < THICKNESS) & (np.abs(relief.normals[among] @ normals.T) > _ALIGNED)


def _fit(points: Array) -> tuple[Array, Array]:
    """The centre, and the directions from the longest to the thinnest."""
    centre = points.mean(axis=0)
    return centre, np.linalg.eigh((points - centre).T @ (points - centre))[1].T[::-1]
