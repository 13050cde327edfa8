import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp_cameras.transforms import look_up
from lmm3dp_core.geometry import Pose

QUARTER_TURN = Rotation.from_euler("z", 90, degrees=True)
STEP = Pose.from_xyzw([1, 0, 0])
TREE = {
    "base": ("world", Pose(np.array([1.0, 0, 0]), QUARTER_TURN)),
    "hand": ("base", Pose(np.array([0, 0, 1.0]), QUARTER_TURN)),
    "wrist": ("hand", STEP),
    "front": ("world", Pose.from_xyzw([3, 0, 0])),
}


@pytest.mark.parametrize(
    ("frame", "position"), [("wrist", [0, 1, 1]), ("front", [0, -2, 0]), ("base", [0, 0, 0])]
)
def test_a_frame_is_found_down_the_tree_and_across_it(frame, position):
    assert look_up(TREE, frame, "base").position == pytest.approx(position)


def test_frames_that_are_not_joined_give_none():
    assert look_up(TREE | {"lens": ("elsewhere", STEP)}, "lens", "base") is None
    assert look_up({"a": ("b", STEP), "b": ("a", STEP)}, "a", "b") is None
