import numpy as np
import pytest

from lmm3dp_cameras.health import check_depth, check_timing
from lmm3dp_core.errors import Lmm3dpError

ARRIVALS = 100 + np.arange(31) / 30


def test_a_healthy_stream_is_described():
    assert check_timing(ARRIVALS - 0.04, ARRIVALS, 30) == "30.0 Hz, 40 ms old"
    assert check_depth(np.array([0, 0.8, 0.9, 1.0])) == "depth on 75%, at 0.90 m"


@pytest.mark.parametrize(
    ("stamps", "rate", "problem"),
    [
        (ARRIVALS, 60, "USB 3"),
        (ARRIVALS - 2, 30, "Synchronise"),
        (ARRIVALS + 2, 30, "Synchronise"),
        (0 * ARRIVALS + 100, 30, "CAMERA_FROZEN"),
    ],
)
def test_bad_timing_is_named(stamps, rate, problem):
    with pytest.raises(Lmm3dpError, match=problem):
        check_timing(stamps, ARRIVALS, rate)


@pytest.mark.parametrize(("depth", "problem"), [(0, "Uncover"), (900, "32FC1"), (0.001, "16UC1")])
def test_bad_depth_is_named(depth, problem):
    with pytest.raises(Lmm3dpError, match=problem):
        check_depth(np.full((4, 4), depth, float))
