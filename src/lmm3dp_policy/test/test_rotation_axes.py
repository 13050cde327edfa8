import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import HALF_TURN, HAND_DOWN
from lmm3dp_policy.rotation_axes import OUTPUTS, decode, encode, loss, vote

ALONG_Y = Rotation.from_euler("x", -np.pi / 2)
rotations = (
    st.lists(st.floats(-1, 1), min_size=4, max_size=4)
    .filter(lambda quaternion: np.linalg.norm(quaternion) > 0.1)
    .map(Rotation.from_quat)
)
quick = settings(derandomize=True, max_examples=60, deadline=None)


def matrix(rotation):
    return torch.tensor(rotation.as_matrix(), dtype=torch.float32)


@quick
@given(rotations, rotations)
@example(ALONG_Y, HAND_DOWN)
@example(HAND_DOWN, HAND_DOWN * HALF_TURN)
def test_a_code_decodes_to_its_rotation_wherever_the_hand_is(shown, hand):
    assert decode(encode(matrix(shown)), hand).approx_equal(shown, 1e-3)


@quick
@given(rotations)
@example(ALONG_Y)
def test_noisy_labels_average_to_the_rotation(shown):
    noise = Rotation.from_rotvec(np.random.default_rng(0).normal(0, np.radians(2), (50, 3)))
    assert decode(encode(matrix(noise * shown)).mean(0), shown).approx_equal(shown, np.radians(1))


@quick
@given(rotations)
def test_where_both_twins_were_shown_the_hand_takes_the_nearer(shown):
    twins = [shown, shown * HALF_TURN]
    code = encode(matrix(Rotation.concatenate(twins))).mean(0)
    for twin in twins:
        assert decode(code, twin * Rotation.from_euler("z", 1)).approx_equal(twin, 1e-3)


@quick
@given(rotations, st.sampled_from("xyz"))
@example(ALONG_Y, "z")
def test_the_loss_grows_with_the_error_alike_in_every_direction(shown, axis):
    def losses(around):
        errors = Rotation.from_euler(axis, [[0], [5], [20], [80]], degrees=True)
        return loss(encode(matrix(around * errors)), matrix(around))

    assert (losses(shown).diff() > 0).all()
    assert losses(shown).tolist() == pytest.approx(losses(HAND_DOWN).tolist(), abs=1e-3)


@quick
@given(rotations, rotations)
def test_votes_from_the_hand_and_from_bearings_turn_with_the_scene(turn, hand):
    torch.manual_seed(0)
    outputs, around = 0.2 * torch.randn(1, 20, OUTPUTS), 0.05 * torch.randn(1, 20, 3)
    outputs[..., -3] = 10  # every point follows the hand

    def agreed(turn):
        _, codes = vote(outputs, around @ matrix(turn).T, matrix(turn * hand)[None])
        return decode(codes[0].mean(0), turn * hand)

    assert agreed(turn).approx_equal(turn * agreed(Rotation.identity()), 1e-2)
