"""From an observation to its feature field, with a checkpoint's perception half."""

from pathlib import Path

import numpy as np
import torch

from lmm3dp_core.observation import Observation
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Box
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_perception.config import FieldConfig
from lmm3dp_perception.dino import Dino
from lmm3dp_perception.encoders import default_device
from lmm3dp_perception.field import FeatureField
from lmm3dp_perception.fusion import FieldNetwork
from lmm3dp_perception.inputs import Geometry, build_geometry, encode_images
from lmm3dp_perception.weights import POLICY_FILE, Weights


class FieldBuilder:
    def __init__(self, checkpoint: Path, workspace: Box, dtype: torch.dtype | None = None) -> None:
        """`dtype` is DINO's; by default, the fastest that the hardware has."""
        weights = Weights(checkpoint / POLICY_FILE)
        self._digest, self._config = weights.digest, weights.config("field", FieldConfig)
        self._device = default_device()
        self._network = FieldNetwork(self._config).to(self._device)
        weights.fill("field", self._network)
        self._dino = Dino(self._config.image_encoder, dtype)
        self._workspace, self._robot = workspace, RobotModel()

    @torch.no_grad()
    def build(self, observation: Observation, with_features: bool = True) -> FeatureField:
        cloud = build_cloud(observation, self._workspace, self._robot)
        points, features = np.empty((0, 3), "f4"), np.empty((0, self._config.width), "f4")
        if with_features:
            patches = encode_images(observation, self._config, self._dino)
            geometry = build_geometry(observation, cloud, self._config, np.random.default_rng(0))
            batch = Geometry(*(part[None].to(self._device) for part in geometry))
            features = self._network(patches[None].to(self._device), batch)[0].cpu().numpy()
            points = geometry.points.numpy()
        return FeatureField(points, features, cloud.points, observation.robot, self._digest)
