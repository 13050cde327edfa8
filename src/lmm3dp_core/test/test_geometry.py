import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import HALF_TURN, Pose, nearest_twin

vectors = st.tuples(*[st.floats(-2, 2)] * 3).map(np.array)
poses = st.builds(Pose, vectors, vectors.map(Rotation.from_rotvec))
quick = settings(derandomize=True, max_examples=40, deadline=None)


@quick
@given(poses, poses, vectors)
def test_composing_poses_is_applying_them_in_turn(first, second, point):
    assert np.allclose((first @ second).apply(point), first.apply(second.apply(point)))


@quick
@given(poses, vectors)
def test_the_inverse_undoes_a_pose(pose, point):
    assert np.allclose(pose.inverse().apply(pose.apply(point)), point)


@quick
@given(poses, st.floats(-1.5, 1.5))
def test_both_twins_give_the_one_near_the_reference(pose, spin):
    near = pose.rotation * Rotation.from_euler("z", spin)
    for twin in (near, near * HALF_TURN):
        assert nearest_twin(twin, pose.rotation).approx_equal(near, 1e-6)


@pytest.mark.parametrize(
    ("make", "given"),
    [
        (Pose.from_xyzw, ([1, 2], [0, 0, 0, 1])),
        (Pose.from_xyzw, ([1, 2, 3], [0, 0, 0, 0])),
        (Pose.from_xyzw, ([1, 2, 3], [0, 0, 1])),
        (Pose.from_xyzw, ("here",)),
        (Pose.from_matrix, (np.eye(3),)),
        (Pose.from_matrix, (None,)),
    ],
)
def test_numbers_that_are_no_pose_get_a_named_error(make, given):
    with pytest.raises(Lmm3dpError, match="BAD_CONFIGURATION: That is no pose"):
        make(*given)


def test_quaternions_are_xyzw():
    quarter_turn = Pose.from_xyzw([0, 0, 0], [0, 0, 0.5**0.5, 0.5**0.5])
    assert np.allclose(quarter_turn.apply([1, 0, 0]), [0, 1, 0])
