"""Chooses the image patches that are worth DINO's time: detail inside the workspace."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_core.settings import Box

Grid = tuple[int, int]  # rows and columns of patches

_SAMPLES = 4  # along each side of a patch
# Every third patch each way counts as this detailed, so that bare surfaces are still seen.
_LATTICE, _LATTICE_DETAIL = 3, 0.05
# A difference of 1 in colour is as far as this many patches.
_COLOR_DISTANCE = 30


class PatchChoice(NamedTuple):
    kept: Array  # (k,) the patches to encode, row by row
    stand_ins: Array  # (rows * columns,) for each patch, the one of the k that is most like it


def choose_patches(frame: CameraFrame, grid: Grid, workspace: Box, share: float) -> PatchChoice:
    rows, columns = grid
    size = (columns * _SAMPLES, rows * _SAMPLES)
    small = np.array(Image.fromarray(frame.color).resize(size, Image.Resampling.BOX)) / 255
    colors = small.reshape(rows, _SAMPLES, columns, _SAMPLES, 3)
    mean, detail = colors.mean((1, 3)).reshape(-1, 3), colors.std((1, 3)).max(-1).ravel()
    positions = np.indices(grid).reshape(2, -1).T

    worth = detail + _LATTICE_DETAIL * (positions % _LATTICE == 1).all(axis=1)
    worth += _shows_workspace(frame, grid, workspace)
    kept = np.sort(np.argsort(-worth, kind="stable")[: max(1, round(share * len(worth)))])
    looks = np.c_[positions, _COLOR_DISTANCE * mean, _COLOR_DISTANCE * detail]
    return PatchChoice(kept, KDTree(looks[kept]).query(looks)[1])


def _shows_workspace(frame: CameraFrame, grid: Grid, workspace: Box) -> Array:
    rows, columns = np.meshgrid(
        *(
            ((np.arange(patches * _SAMPLES) + 0.5) * pixels / (patches * _SAMPLES)).astype(int)
            for patches, pixels in zip(grid, frame.depth.shape, strict=True)
        ),
        indexing="ij",
    )
    depth = np.nan_to_num(frame.depth[rows, columns], nan=0, posinf=0, neginf=0)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(frame.intrinsics).T
    inside = workspace.contains(frame.pose.apply(rays * depth[..., None])) & (depth > 0)
    return np.asarray(inside.reshape(grid[0], _SAMPLES, grid[1], _SAMPLES).any((1, 3)).ravel())
