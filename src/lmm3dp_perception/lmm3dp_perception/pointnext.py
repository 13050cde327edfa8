"""A small PointNeXt (Qian et al., 2022): set abstraction, inverted residual blocks, and feature
propagation back to every point."""

import torch
from torch import Tensor, nn

from lmm3dp_perception.inputs import Geometry

# The usual distance to a neighbour at each level, which makes offsets about 1.
_FINE, _NEAR, _MIDDLE, _FAR = 0.01, 0.025, 0.06, 0.15
_CACHED_ROWS = 256


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs)
    )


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
        # In pieces that fit a CPU's cache.
        pieces = rows.split(_CACHED_ROWS if values.is_cpu else len(rows))
        slots = [_group_max(nn.functional.embedding(piece, values))[1] for piece in pieces]
    # Only the winners take part in the backward pass, which is most of the saving.
    return values.gather(0, rows.gather(1, torch.cat(slots)))


def _group_max(groups: Tensor) -> tuple[Tensor, Tensor]:
    """`groups.max(1)` of (n, k, channels), by the pooling kernel, which is far faster."""
    image = groups[:, None].permute(0, 3, 1, 2)
    values, slots = nn.functional.max_pool2d(image, image.shape[2:], return_indices=True)
    return values.flatten(1), slots.flatten(1)


class InvResMlp(nn.Module):
    def __init__(self, width: int, radius: float) -> None:
        super().__init__()
        self.aggregate = Aggregation(width, width, radius)
        self.expand = mlp(width, 2 * width, width)

    def forward(self, points: Tensor, features: Tensor, neighbours: Tensor) -> Tensor:
        return features + self.expand(self.aggregate(points, features, neighbours))


class PointNext(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        wide = 3 * width // 2
        self.stem = nn.Linear(6, width // 2)
        self.lift = mlp(width // 2 + 7, width, width)
        self.near = InvResMlp(width, _NEAR)
        self.to_middle, self.middle = Aggregation(width, wide, _NEAR), InvResMlp(wide, _MIDDLE)
        self.to_top, self.top = Aggregation(wide, wide, _MIDDLE), InvResMlp(wide, _FAR)
        self.from_top, self.from_middle = (
            mlp(2 * wide + 3, wide, width),
            mlp(2 * width + 3, width, width),
        )

    def forward(self, geometry: Geometry) -> Tensor:
        """Features (batch, n, width). Of absolute position, only the height is used."""
        points = geometry.points
        middle_points = points[:, : geometry.middle_neighbours.shape[1]]
        top_points = points[:, : geometry.top_neighbours.shape[1]]

        group = torch.cat([geometry.offsets.float() / _FINE, 4 * geometry.colors.float() - 2], -1)
        pooled, _ = _group_max(self.stem(group).flatten(0, 1))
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

        middle = self.from_top(
            _with_parent(middle_points, middle, top, geometry.top_parents, _MIDDLE)
        )
        return near + self.from_middle(
            _with_parent(points, near, middle, geometry.middle_parents, _NEAR)
        )


def _with_parent(
    points: Tensor, own: Tensor, coarse: Tensor, parents: Tensor, radius: float
) -> Tensor:
    return torch.cat([own, take(coarse, parents), (take(points, parents) - points) / radius], -1)
