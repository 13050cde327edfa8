"""Trains the `offline` planner's scene reader on labelled images."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_core.progress_bar import tracked
from lmm3dp_core.scene import Scene
from lmm3dp_perception.dino import Dino
from lmm3dp_perception.encoders import fast_dtype
from lmm3dp_perception.scene_network import CELLS_PER_PATCH, SceneConfig, SceneNetwork, pixel_maps

_BATCH, _LEARNING_RATE = 8, 4e-3
# Things fill few cells, and would otherwise drown in the background.
_THING_WEIGHT = 4.0
_NO_WORD = -100


class Example(NamedTuple):
    patches: Array
    maps: Array
    things: Array  # (rows, columns) at each cell: 1 + the index in `SceneConfig.things`, or 0
    words: Array  # (1 + things,) the index in `SceneConfig.words` for each


def make_example(
    frame: CameraFrame, masks: dict[str, Array], scene: Scene, config: SceneConfig, dino: Dino
) -> Example:
    """`masks` holds each thing's pixels."""
    blank = np.zeros(frame.depth.shape, bool)
    stacked = torch.from_numpy(np.stack([masks.get(name, blank) for name in config.things]))
    size = (CELLS_PER_PATCH * config.grid[0], CELLS_PER_PATCH * config.grid[1])
    share, thing = functional.adaptive_avg_pool2d(stacked.float(), size).max(0)
    said = scene.objects | scene.fixtures
    words = [
        config.words.index(said[name]) if said.get(name) in config.words else _NO_WORD
        for name in config.things
    ]
    return Example(
        dino(frame.color, config.grid).cpu().numpy(),
        pixel_maps(frame, config.grid).numpy(),
        torch.where(share > 0.3, thing + 1, 0).numpy(),
        np.array([_NO_WORD, *words]),
    )


def train_scene_reader(examples: list[Example], config: SceneConfig, steps: int) -> SceneNetwork:
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), SceneNetwork(config)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, steps, pct_start=0.1)
    weights = torch.tensor([1.0] + [_THING_WEIGHT] * len(config.things))
    mixed = fast_dtype(torch.device("cpu")) == torch.bfloat16
    for _ in tracked(range(steps), "Training the scene reader", steps):
        drawn = [examples[index] for index in rng.integers(len(examples), size=_BATCH)]
        patches, maps, things, words = (
            torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True)
        )
        patches = functional.dropout1d(patches.float().mT, 0.3).mT
        maps = (
            maps
            + torch.randn(_BATCH, 6, 1, 1)
            * torch.tensor([0.015] * 3 + [0.008, 0.008, 0.002])[:, None, None]
        )
        with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
            thing_logits, word_logits = network(patches, maps)
        cell_words = words.gather(1, things.flatten(1)).view_as(things)
        # Each thing's word counts the same, however many cells it fills.
        cells = functional.one_hot(things.flatten(1), len(weights)).sum(1)
        share = 1 / (cells.gather(1, things.flatten(1)).view_as(things) + 4)
        word_loss = functional.cross_entropy(word_logits, cell_words, reduction="none") * share
        loss = 5 * functional.cross_entropy(thing_logits, things, weights) + word_loss.sum() / (
            3 * _BATCH
        )
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return network.eval()
