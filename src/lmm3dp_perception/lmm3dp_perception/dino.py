"""Frozen DINOv2 patch features, and their projection onto points."""

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_perception.encoders import default_device, fast_dtype, load_frozen

PATCH = 14

Grid = tuple[int, int]  # rows and columns of patches

_MEAN, _STD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
# A point further than this behind what a camera sees is hidden from it.
_HIDDEN = 0.03


class Dino:
    def __init__(self, name: str, dtype: torch.dtype | None = None) -> None:
        self._device = default_device()
        self._dtype = dtype or fast_dtype(self._device)
        self._model = load_frozen(name, "AutoModel").to(self._device, self._dtype)

    @torch.no_grad()
    def __call__(self, color: Array, grid: Grid) -> Tensor:
        """Features (rows * columns, channels) of an RGB image, as float16 on the CPU."""
        rows, columns = grid
        image = Image.fromarray(color).resize(
            (columns * PATCH, rows * PATCH), Image.Resampling.BILINEAR
        )
        pixels = ((torch.from_numpy(np.array(image)) / 255 - _MEAN) / _STD).permute(2, 0, 1)
        tokens: Tensor = self._model(pixels[None].to(self._device, self._dtype)).last_hidden_state
        return tokens[0, -rows * columns :].to("cpu", torch.float16)


def project(points: Array, frame: CameraFrame, grid: Grid) -> tuple[Array, Array]:
    """The four patches (n, 4) around each point's pixel, and their bilinear weights (n, 4).

    The weights are zero for a point that the camera does not see.
    """
    local = frame.pose.inverse().apply(points)
    depth = np.maximum(local[:, 2], 1e-6)
    pixel = (local @ frame.intrinsics.T)[:, [1, 0]] / depth[:, None]
    size = np.array(frame.depth.shape)
    nearest = np.clip(pixel.round(), 0, size - 1).astype(int)
    surface = frame.depth[nearest[:, 0], nearest[:, 1]]
    seen = (np.abs(pixel - nearest) <= 0.5).all(axis=1) & (np.abs(depth - surface) < _HIDDEN)

    position = np.clip((pixel + 0.5) / size * grid - 0.5, 0, np.subtract(grid, 1.001))
    corners = np.floor(position)[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]
    weights = (1 - np.abs(position[:, None] - corners)).prod(axis=-1) * seen[:, None]
    return (corners @ [grid[1], 1]).astype(int), weights
