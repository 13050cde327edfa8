"""A small PointNeXt (Qian et al., 2022): set abstraction, inverted residual blocks, and feature
propagation back to every point."""

from typing import Any

import torch
from torch import Tensor, nn

from lmm3dp_perception.inputs import Geometry

# The usual distance to a neighbour at each level, which makes offsets about 1.
_FINE, _NEAR, _MIDDLE, _FAR = 0.01, 0.025, 0.06, 0.15
_CACHED_ROWS = 256


class Mlp(nn.Sequential):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__(
            nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs)
        )

    def forward(self, features: Tensor) -> Tensor:
        # Unless they are flat, the ReLU acts on a view, whose gradient is copied three times.
        return super().forward(features.flatten(0, -2)).view(*features.shape[:-1], -1)


def take(values: Tensor, index: Tensor) -> Tensor:
    """Rows of `values` (batch, n, channels) by `index` (batch, ...): (batch, ..., channels)."""
    rows = _flat_index(index, values.shape[1])
    return values.flatten(0, 1).index_select(0, rows.flatten()).view(*index.shape, -1)


def _flat_index(index: Tensor, count: int) -> Tensor:
    first = torch.arange(len(index), device=index.device) * count
    return index.long() + first.view(-1, *[1] * (index.ndim - 1))


class Aggregation(nn.Module):
    """max over neighbours j of W f_j + P (x_j - x_i), for the first points of a level.

    Both maps are linear, so they apply once a point rather than once a neighbour.
    """

    def __init__(self, inputs: int, outputs: int, radius: float) -> None:
        super().__init__()
        self.feature = nn.Linear(inputs, outputs)
        self.position = nn.Linear(3, outputs, bias=False)
        self.norm = nn.LayerNorm(outputs)
        self.radius = radius

    def forward(self, points: Tensor, features: Tensor, neighbours: Tensor) -> Tensor:
        # Differences of positions need more digits than mixed precision has.
        with torch.autocast(points.device.type, enabled=False):
            position = self.position(points / self.radius)
        messages = self.feature(features) + position
        rows = _flat_index(neighbours, points.shape[1]).flatten(0, 1)
        pooled = _max_over_rows(messages.flatten(0, 1), rows).view(*neighbours.shape[:2], -1)
        return self.norm(pooled - position[:, : pooled.shape[1]]).relu()


def _max_over_rows(values: Tensor, rows: Tensor) -> Tensor:
    with torch.no_grad():
        slots = [_group_max(nn.functional.embedding(piece, values))[1] for piece in _pieces(rows)]
    # Only the winners take part in the backward pass, which is most of the saving.
    return values.gather(0, rows.gather(1, torch.cat(slots)))


def _group_max(groups: Tensor) -> tuple[Tensor, Tensor]:
    """`groups.max(1)` of (n, k, channels), by the pooling kernel, which is far faster."""
    image = groups[:, None].permute(0, 3, 1, 2)
    values, slots = nn.functional.max_pool2d(image, image.shape[2:], return_indices=True)
    return values.flatten(1), slots.flatten(1)


class _LinearMax(torch.autograd.Function):
    """`linear(groups, weight).amax(1)`, in pieces, without ever holding the whole product."""

    @staticmethod
    def forward(ctx: Any, groups: Tensor, weight: Tensor) -> Tensor:
        pieces = [_group_max(piece @ weight.T) for piece in _pieces(groups)]
        values, slots = (torch.cat(parts) for parts in zip(*pieces, strict=True))
        ctx.save_for_backward(groups, slots)
        return values

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        groups, slots = ctx.saved_tensors
        total = groups.new_zeros(slots.shape[1], groups.shape[2])
        for piece, winners, part in zip(*map(_pieces, (groups, slots, gradient)), strict=True):
            spread = piece.new_zeros(*piece.shape[:2], slots.shape[1])
            spread.scatter_(1, winners[:, None], part[:, None].to(piece.dtype))
            total.addmm_(spread.flatten(0, 1).T, piece.flatten(0, 1))
        return None, total


def _pieces(rows: Tensor) -> tuple[Tensor, ...]:
    """That fit a CPU's cache."""
    return rows.split(_CACHED_ROWS if rows.is_cpu else len(rows))


class InvResMlp(nn.Module):
    def __init__(self, width: int, radius: float) -> None:
        super().__init__()
        self.aggregate = Aggregation(width, width, radius)
        self.expand = Mlp(width, 2 * width, width)

    def forward(self, points: Tensor, features: Tensor, neighbours: Tensor) -> Tensor:
        return features + self.expand(self.aggregate(points, features, neighbours))


class PointNext(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        wide = 3 * width // 2
        self.stem = nn.Linear(6, width // 2)
        self.lift = Mlp(width // 2 + 7, width, width)
        self.near = InvResMlp(width, _NEAR)
        self.to_middle, self.middle = Aggregation(width, wide, _NEAR), InvResMlp(wide, _MIDDLE)
        self.to_top, self.top = Aggregation(wide, wide, _MIDDLE), InvResMlp(wide, _FAR)
        self.from_top, self.from_middle = (
            Mlp(2 * wide + 3, wide, width),
            Mlp(2 * width + 3, width, width),
        )

    def forward(self, geometry: Geometry, wanted: Tensor) -> Tensor:
        """Features (batch, k, width) of the points `wanted` (batch, k).

        Of absolute position, only the height is used.
        """
        points = geometry.points
        middle_points = points[:, : geometry.middle_neighbours.shape[1]]
        top_points = points[:, : geometry.top_neighbours.shape[1]]

        group = torch.cat([geometry.offsets.float() / _FINE, 4 * geometry.colors.float() - 2], -1)
        pooled = _LinearMax.apply(group.flatten(0, 1), self.stem.weight) + self.stem.bias
        summary = [
            pooled.view(*points.shape[:2], -1).relu(),
            group.mean(2),
            points[..., 2:] / _MIDDLE,
        ]
        near = self.near(points, self.lift(torch.cat(summary, -1)), geometry.neighbours)

        middle = self.to_middle(points, near, geometry.neighbours[:, : middle_points.shape[1]])
        middle = self.middle(middle_points, middle, geometry.middle_neighbours)
        top = self.to_top(
            middle_points, middle, geometry.middle_neighbours[:, : top_points.shape[1]]
        )
        top = self.top(top_points, top, geometry.top_neighbours)

        parents = geometry.top_parents
        to_parent = (take(points, parents) - middle_points) / _MIDDLE
        middle = self.from_top(torch.cat([middle, take(top, parents), to_parent], -1))

        near, parents = take(near, wanted), geometry.middle_parents.gather(1, wanted)
        to_parent = (take(points, parents) - take(points, wanted)) / _NEAR
        return near + self.from_middle(torch.cat([near, take(middle, parents), to_parent], -1))
