"""What the policy is told of the arm."""

from typing import NamedTuple

import torch
from torch import Tensor

MAX_STEPS = 16
FEATURES = 12 + 9 + MAX_STEPS


class Proprioception(NamedTuple):
    position: Tensor  # (batch, 3) of the fingertips
    rotation: Tensor  # (batch, 3, 3)
    width: Tensor  # (batch,) between the fingers
    step: Tensor  # (batch,) keyframes since the skill began

    def features(self) -> Tensor:
        """(batch, FEATURES). Position is left out: each point is told where the hand is from it."""
        closing, approach = self.rotation[..., 1], self.rotation[..., 2]
        # An outer product is the same for both twins of a rotation.
        axis = (closing[:, :, None] * closing[:, None]).flatten(1)
        marks = torch.linspace(0, 0.08, 9, device=self.width.device)
        width = torch.exp(-(((self.width[:, None] - marks) / 0.012) ** 2))
        step = torch.nn.functional.one_hot(self.step.clamp(max=MAX_STEPS - 1), MAX_STEPS)
        return torch.cat([2 * axis, approach, width, 2 * step], -1)
