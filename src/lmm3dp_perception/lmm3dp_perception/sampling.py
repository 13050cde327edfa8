"""Chooses the field's points: dense on edges and objects, sparse on bare surfaces."""

import numpy as np
import open3d as o3d
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array
from lmm3dp_perception.cloud import Cloud

_SPACING, _BARE_SPACING = 0.017, 0.045
_NEIGHBOURS = 9
_BARE_THICKNESS, _BARE_COLOR_SPREAD = 0.0035, 0.025
_BARE_SHARE = 0.4  # of the field, at most, when points are short


def sample_points(cloud: Cloud, count: int, rng: np.random.Generator) -> Array:
    """`count` points (count, 3) in random order, so that any prefix is a coarser field."""
    fine = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(cloud.points.astype(float)))
    fine.colors = o3d.utility.Vector3dVector(cloud.colors.astype(float))
    # Open3D lays its grid from the cloud's lowest corner; this point moves that corner at random.
    fine.points.append(fine.get_min_bound() - _SPACING * (1 + rng.random(3)))
    fine.colors.append(np.zeros(3))
    coarse = fine.voxel_down_sample(_SPACING)
    points, colors = np.asarray(coarse.points), np.asarray(coarse.colors)
    order = rng.permutation(np.flatnonzero((points > fine.get_min_bound()).all(axis=1)))
    points, colors = points[order], colors[order]

    bare = _is_bare(points, colors)
    _, sparse = np.unique(np.floor(points[bare] / _BARE_SPACING) @ [1, 1e3, 1e6], return_index=True)
    sparse = np.flatnonzero(bare)[np.sort(sparse)]
    detailed = np.flatnonzero(~bare)
    kept = sparse[: max(int(_BARE_SHARE * count), count - len(detailed))]
    spare = np.setdiff1d(np.flatnonzero(bare), kept)
    chosen = np.resize(np.concatenate([kept, detailed, spare]), count)
    return np.asarray(points[rng.permutation(chosen)], np.float32)


def _is_bare(points: Array, colors: Array) -> Array:
    """Whether each point's surroundings are flat and of one colour."""
    _, neighbours = KDTree(points).query(points, min(_NEIGHBOURS, len(points)))
    patch = points[neighbours] - points[neighbours].mean(axis=1, keepdims=True)
    variances = np.linalg.eigvalsh(patch.transpose(0, 2, 1) @ patch / _NEIGHBOURS)
    flat = variances[:, 0] < _BARE_THICKNESS**2
    return np.asarray(flat & (colors[neighbours].std(axis=1).max(axis=1) < _BARE_COLOR_SPREAD))
