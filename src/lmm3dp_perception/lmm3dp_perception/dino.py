"""Frozen DINOv2 patch features, and their projection onto points."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_perception.encoders import default_device, fastest_precision, load_frozen
from lmm3dp_perception.patches import Grid, PatchChoice
from lmm3dp_perception.quantized import Int8Network

PATCH = 14

_MEAN, _STD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
# A point further than this behind what a camera sees is hidden from it.
_HIDDEN = 0.03
# Leaving these out raises the mean cosine to the float32 features from 0.93 to 0.99.
_TOO_SPIKY_FOR_INT8 = r"/layer\.[012]/mlp/"


class _Layers(nn.Module):
    """All that follows the embedding of the patches."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.encoder, self.norm = model.encoder, model.layernorm

    def forward(self, tokens: Tensor) -> Tensor:
        return self.norm(self.encoder(tokens).last_hidden_state)


class Dino:
    def __init__(self, name: str, precision: torch.dtype | None = None) -> None:
        """`precision` is by default the fastest that the hardware has."""
        self.precision = precision or fastest_precision(default_device())
        self._device = torch.device("cpu") if self.precision == torch.int8 else default_device()
        self._dtype = torch.float32 if self.precision == torch.int8 else self.precision
        model: Any = load_frozen(name, "AutoModel").to(self._device, self._dtype)
        layers = _Layers(model).eval()
        self._embed = model.embeddings
        self._layers: Callable[[Tensor], Tensor] = (
            Int8Network(layers, model.config.hidden_size, _TOO_SPIKY_FOR_INT8)
            if self.precision == torch.int8
            else layers
        )

    @torch.no_grad()
    def __call__(self, color: Array, grid: Grid, choice: PatchChoice | None = None) -> Tensor:
        """Features (rows * columns, channels) of an RGB image, as float16 on the CPU."""
        rows, columns = grid
        kept, stand_ins = choice or (np.arange(rows * columns),) * 2
        image = Image.fromarray(color).resize(
            (columns * PATCH, rows * PATCH), Image.Resampling.BILINEAR
        )
        pixels = ((torch.from_numpy(np.array(image)) / 255 - _MEAN) / _STD).permute(2, 0, 1)
        tokens = self._embed(pixels[None].to(self._device, self._dtype))
        summary, patches = tokens[:, : -rows * columns], tokens[:, -rows * columns :]
        features = self._layers(torch.cat([summary, patches[:, kept]], 1))
        return features[0, -len(kept) :].to("cpu", torch.float16)[stand_ins]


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
