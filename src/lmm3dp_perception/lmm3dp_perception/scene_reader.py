"""Reads the scene from the front camera, for the `offline` planner."""

from pathlib import Path

import torch
from torch import Tensor

from lmm3dp_core.observation import Observation
from lmm3dp_core.scene import Scene
from lmm3dp_perception.dino import Dino
from lmm3dp_perception.scene_network import SceneConfig, SceneNetwork, pixel_maps
from lmm3dp_perception.weights import Weights

READER_FILE = "scene_reader.safetensors"

# A thing is there if, somewhere, three by three cells hold this much of it.
_MIN_CELLS = 1.8


class SceneReader:
    def __init__(self, network: SceneNetwork) -> None:
        self._network, self._dino = network, Dino(network.config.image_encoder)

    @classmethod
    def load(cls, checkpoint: Path) -> "SceneReader":
        weights = Weights(checkpoint / READER_FILE)
        network = SceneNetwork(weights.config("scene", SceneConfig))
        weights.fill("scene", network)
        return cls(network)

    @torch.no_grad()
    def read(self, observation: Observation) -> Scene:
        """What is in view, with the arm at home. A shut drawer's contents are not."""
        frame, config = observation.frames["front"], self._network.config
        patches, maps = self._dino(frame.color, config.grid), pixel_maps(frame, config.grid)
        things, words = self._network(patches[None], maps[None])
        return decode_scene(things[0], words[0], config)


def decode_scene(things: Tensor, words: Tensor, config: SceneConfig) -> Scene:
    masks = things.softmax(0)[1:]
    support = torch.nn.functional.avg_pool2d(masks, 3, stride=1, divisor_override=1).amax((1, 2))
    chosen = (masks.flatten(1) ** 2 @ words.softmax(0).flatten(1).T).argmax(1)
    seen = {
        name: config.words[word]
        for name, cells, word in zip(config.things, support, chosen, strict=True)
        if cells > _MIN_CELLS
    }
    return Scene(
        {name: seen[name] for name in config.objects if name in seen},
        {name: seen[name] for name in config.fixtures if name in seen},
    )
