import pytest
import torch

from lmm3dp_learning.optimizers import Muon


@pytest.mark.parametrize("shape", [(48, 64), (64, 48)])
def test_muon_moves_as_pytorchs_own_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    optimizers = [
        Muon([ours], weight_decay=0.1),
        torch.optim.Muon([theirs], weight_decay=0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = 0.01
            optimizer.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()
