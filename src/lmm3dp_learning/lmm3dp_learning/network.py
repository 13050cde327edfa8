"""Both halves of a checkpoint as one network, which is how they are trained."""

from pathlib import Path

import torch
from torch import nn

from lmm3dp_learning.dataset import Batch
from lmm3dp_learning.losses import relevance_labels
from lmm3dp_learning.recipe import Recipe
from lmm3dp_perception.fusion import FieldNetwork
from lmm3dp_perception.weights import POLICY_FILE, save_weights
from lmm3dp_policy.proprioception import Proprioception
from lmm3dp_policy.transformer import Guide, KeyframeTransformer, Prediction

_ZOOM_JITTER = 0.018


class JointNetwork(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.field = FieldNetwork(recipe.field)
        self.policy = KeyframeTransformer(recipe.policy, recipe.field.width)

    def forward(self, batch: Batch) -> Prediction:
        labels, points, guide = batch.labels, batch.geometry.points, None
        if self.training:
            # In use the zoom lands on the surface nearest the anchor, give or take.
            surface = (relevance_labels(points, labels.anchor)[..., None] * points).sum(1)
            guide = Guide(surface + _ZOOM_JITTER * torch.randn_like(surface), labels.position)
        arm = Proprioception(
            labels.hand_position, labels.hand_rotation, labels.gripper_width, labels.step.long()
        )
        features = self.field(batch.patches, batch.geometry)
        return self.policy(points, features, batch.text, arm, guide)

    def save(self, checkpoint: Path) -> None:
        parts = {
            "field": (self.field.config, self.field),
            "policy": (self.policy.config, self.policy),
        }
        save_weights(checkpoint / POLICY_FILE, parts)
