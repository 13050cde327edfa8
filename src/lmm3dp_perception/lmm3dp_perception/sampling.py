"""Chooses the field's points: dense on edges and objects, sparse on bare surfaces."""

import numpy as np
import open3d as o3d
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array
from lmm3dp_perception.cloud import Cloud

_SPACING, _BARE_SPACING = 0.017, 0.065
_NEIGHBOURS = 9
_BARE_THICKNESS, _BARE_COLOR_SPREAD = 0.004, 0.03
_BARE_SHARE = 0.3  # of the field, at most, when points are short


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

    thickness, color_spread = _surroundings(points, colors)
    flat = thickness < _BARE_THICKNESS
    bare = flat & (color_spread < _BARE_COLOR_SPREAD)
    _, sparse = np.unique(np.floor(points[flat] / _BARE_SPACING) @ [1, 1e3, 1e6], return_index=True)
    sparse = np.flatnonzero(flat)[np.sort(sparse)]
    # When points are short, a pattern on a flat surface gives way to shape.
    detailed = np.setdiff1d(np.flatnonzero(~bare), sparse)
    detailed = detailed[np.argsort(-(thickness * rng.uniform(0.4, 1, len(points)))[detailed])]
    kept = sparse[: max(int(_BARE_SHARE * count), count - len(detailed))]
    spare = np.setdiff1d(np.flatnonzero(bare), kept)
    chosen = np.resize(np.concatenate([kept, detailed, spare]), count)
    return np.asarray(points[rng.permutation(chosen)], np.float32)


def _surroundings(points: Array, colors: Array) -> tuple[Array, Array]:
    """How far each point's surroundings are from being flat, and from being of one colour."""
    _, neighbours = KDTree(points, balanced_tree=False).query(points, min(_NEIGHBOURS, len(points)))
    patch = points[neighbours] - points[neighbours].mean(axis=1, keepdims=True)
    variances = np.linalg.eigvalsh(patch.transpose(0, 2, 1) @ patch / _NEIGHBOURS)
    return np.sqrt(np.abs(variances[:, 0])), colors[neighbours].std(axis=1).max(axis=1)
