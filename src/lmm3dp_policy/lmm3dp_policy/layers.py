"""The attention block and the position code that the transformer is built from."""

import math

import torch
from torch import Tensor, nn

from lmm3dp_perception.pointnext import Mlp
from lmm3dp_policy.config import PolicyConfig


class Attention(nn.Module):
    """Queries attend to a context, or to themselves, and pass through an MLP."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm, self.query = nn.LayerNorm(width), nn.Linear(width, width)
        self.key_value, self.out = nn.Linear(width, 2 * width), nn.Linear(width, width)
        self.feed_forward = nn.Sequential(nn.LayerNorm(width), Mlp(width, 2 * width, width))

    def forward(
        self, queries: Tensor, context: Tensor | None = None, mask: Tensor | None = None
    ) -> Tensor:
        normed = self.norm(queries)
        key, value = self.key_value(normed if context is None else self.norm(context)).chunk(2, -1)
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(normed), key, value)
        )
        # Spelt out: on a CPU in bfloat16, the fused kernel's backward pass is five times slower.
        scores = query / math.sqrt(query.shape[-1]) @ key.mT
        if mask is not None:
            scores = scores + torch.where(mask, 0, -1e4).to(scores.dtype)[:, None, None]
        attended = scores.softmax(-1) @ value
        queries = queries + self.out(attended.transpose(1, 2).flatten(2))
        return queries + self.feed_forward(queries)


class OffsetCode(nn.Module):
    """Embeds offsets (..., 3), as they are and as waves of the given lengths in metres."""

    def __init__(self, width: int, wavelengths: tuple[float, ...], config: PolicyConfig) -> None:
        super().__init__()
        self.wavelengths, self.level = wavelengths, config.rotation == "euler"
        moments = 2 if self.level else 5
        self.linear = nn.Linear(4 + moments + 6 * len(wavelengths), width)

    def forward(self, offsets: Tensor) -> Tensor:
        phases = (offsets[..., None] * 2 * math.pi / offsets.new_tensor(self.wavelengths)).flatten(
            -2
        )
        # With these, an average over an object's points shows its long axis.
        x, y, z = offsets.split(1, -1)
        length = offsets.norm(dim=-1, keepdim=True)
        products = [x * x - y * y, 2 * x * y]
        if not self.level:
            products += [2 * x * z, 2 * y * z, (2 * z * z - x * x - y * y) / math.sqrt(3)]
        moments = torch.cat(products, -1) / (length + 0.01)
        plain = torch.cat([offsets, length, moments], -1) * 8 / max(self.wavelengths)
        return self.linear(torch.cat([plain, phases.sin(), phases.cos()], -1))
