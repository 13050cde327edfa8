"""Splits the observed cloud into what the hand carries and what it must avoid."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array, Pose

_HELD_REACH, _HELD_DROP = 0.17, 0.09
_GRIP_RADIUS, _LINK_LENGTH = 0.05, 0.025


@dataclass(frozen=True, eq=False)
class Obstacles:
    fixed: Array  # (n, 3) in the base frame
    held: Array  # (m, 3) in the fingertips' frame


def split_cloud(cloud: Array, seen_from: Pose, holding: bool) -> Obstacles:
    """`cloud` has the arm removed, and was observed with the fingertips at `seen_from`."""
    held = np.zeros(len(cloud), bool)
    local = seen_from.inverse().apply(cloud)
    if holding:
        distances = np.linalg.norm(local, axis=1)
        near = np.flatnonzero((distances < _HELD_REACH) & (local[:, 2] < _HELD_DROP))
        tree = KDTree(local[near])
        _, parts = connected_components(tree.sparse_distance_matrix(tree, _LINK_LENGTH))
        held[near] = np.isin(parts, parts[distances[near] < _GRIP_RADIUS])
    return Obstacles(cloud[~held], local[held])
