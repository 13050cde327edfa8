"""A hand's rotation as its three axes, which has no singular direction.

The code of a rotation is (..., 3, 5): the approach axis, the side that the camera is on, and the
outer product of the closing axis with itself. That product is the same for both twins of a grasp,
so codes can be averaged, and the side alone tells the twins apart.
"""

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor
from torch.nn import functional

from lmm3dp_core.geometry import HALF_TURN, nearest_twin

_CODE = 15
OUTPUTS = 2 * _CODE + 3

_LEVER = 0.025
# Only a side that is this sure may turn the hand further than a quarter turn.
_SIDE_SCALE, _SURE_SIDE = 4, 0.5
_APPROACH_WEIGHT, _SPIN_WEIGHT, _SIDE_WEIGHT, _LENGTH_WEIGHT = 3, 2, 0.3, 0.2


def encode(rotation: Tensor) -> Tensor:
    """Of matrices (..., 3, 3)."""
    side, closing, approach = rotation.split(1, -1)
    return torch.cat([approach, side, closing @ closing.mT], -1)


def vote(outputs: Tensor, around: Tensor, hand: Tensor) -> tuple[Tensor, Tensor]:
    """Each point's code (batch, k, 3, 5): by itself, and with where it lies from the keyframe.

    A point gives the rotation in the base's frame or in the `hand`'s (batch, 3, 3), as it chooses.
    Its offset `around` (batch, k, 3) turns with the object, so one example teaches every bearing.
    """
    fixed, relative, follow, towards, across = outputs.split([_CODE, _CODE, 1, 1, 1], -1)
    fixed, relative = fixed.unflatten(-1, (3, 5)), relative.unflatten(-1, (3, 5))
    relative = hand[:, None] @ (relative + encode(torch.eye(3, device=hand.device)))
    relative = torch.cat([relative[..., :2], relative[..., 2:] @ hand[:, None].mT], -1)
    own = torch.lerp(fixed, relative, (4 * follow).sigmoid()[..., None])

    # A point far out along an object says more about its axis than one at the middle.
    distance = around.norm(dim=-1, keepdim=True).clamp(min=1e-6)
    leverage = 2 * (distance / _LEVER).clamp(max=2)
    bearing = around / distance
    approach = (leverage * towards * bearing)[..., None]
    closing = (leverage * across * bearing)[..., None] * bearing[..., None, :]
    return own, own + torch.cat([approach, torch.zeros_like(approach), closing], -1)


def loss(code: Tensor, shown: Tensor) -> Tensor:
    """Of codes (..., 3, 5) against matrices (..., 3, 3). It grows with the angle between them."""
    # In the shown rotation's own frame, the right answer is always the same.
    approach, side = (shown.mT @ code[..., :2]).unbind(-1)
    product = shown.mT @ code[..., 2:] @ shown
    spin = torch.stack(
        [product[..., 1, 1] - product[..., 0, 0], product[..., 0, 1] + product[..., 1, 0]], -1
    )
    return (
        _APPROACH_WEIGHT * _off_axis(approach, 2)
        + _SPIN_WEIGHT * _off_axis(spin, 0)
        + _SIDE_WEIGHT * functional.softplus(-_SIDE_SCALE * side[..., 0])
    )


def decode(code: Tensor, hand: Rotation) -> Rotation:
    """Of one code (3, 5). Where that leaves the twin open, the one nearer to `hand`."""
    values = code.double().numpy()
    frame = Rotation.align_vectors(values[:, 0], [0, 0, 1])[0]
    (xx, xy), (yx, yy) = (frame.as_matrix().T @ values[:, 2:] @ frame.as_matrix())[:2, :2]
    rotation = frame * Rotation.from_euler("z", np.arctan2(-xy - yx, yy - xx) / 2)
    side = rotation.apply([1, 0, 0]) @ values[:, 1]
    if abs(side) < _SURE_SIDE:
        return nearest_twin(rotation, hand)
    return rotation if side > 0 else rotation * HALF_TURN


def _off_axis(vectors: Tensor, axis: int) -> Tensor:
    """Mostly in direction. Keeping the length near 1 keeps the gradients tame."""
    wanted = torch.eye(vectors.shape[-1], device=vectors.device)[axis]
    direction = vectors / (vectors.square().sum(-1, keepdim=True) + 0.01).sqrt()
    return (direction - wanted).norm(dim=-1) + _LENGTH_WEIGHT * (vectors - wanted).norm(dim=-1)
