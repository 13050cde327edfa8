from types import SimpleNamespace

import numpy as np
import pytest

from lmm3dp_cameras.images import to_color, to_depth, to_frame
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose

RGB = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
MILLIMETRES = np.array([[0, 500, 65535], [1, 1234, 3000]], "<u2")
METRES = np.array([[0, 0.5, 0], [0.001, 1.234, 3]], np.float32)


def image(pixels, encoding, padding=0):
    rows = [row.tobytes() + b"\xff" * padding for row in pixels]
    return SimpleNamespace(
        header=SimpleNamespace(frame_id="front"),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=len(rows[0]),
        data=b"".join(rows),
    )


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(("pixels", "encoding"), [(RGB, "rgb8"), (RGB[..., ::-1], "bgr8")])
def test_colour_comes_out_as_rgb(pixels, encoding, padding):
    assert np.array_equal(to_color(image(pixels, encoding, padding)), RGB)


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize(
    ("pixels", "encoding"),
    [
        (MILLIMETRES, "16UC1"),
        (MILLIMETRES.astype(">u2"), "16UC1"),
        (np.array([[np.nan, 0.5, np.inf], [0.001, 1.234, 3]], "<f4"), "32FC1"),
    ],
)
def test_depth_comes_out_in_metres_with_zero_for_none(pixels, encoding, padding):
    depth = to_depth(image(pixels, encoding, padding))
    assert depth.dtype == np.float32
    assert depth == pytest.approx(METRES)


def test_an_unknown_encoding_is_named():
    with pytest.raises(Lmm3dpError, match=r"BAD_FRAME.*'mono8'.*16UC1"):
        to_depth(image(RGB[..., 0], "mono8"))


def test_a_truncated_image_is_refused():
    truncated = image(RGB, "rgb8")
    truncated.data = truncated.data[:-1]
    with pytest.raises(Lmm3dpError, match="does not fit"):
        to_color(truncated)


@pytest.mark.parametrize(
    ("depth", "intrinsics", "problem"),
    [(MILLIMETRES[:1], np.eye(3), "align_depth"), (MILLIMETRES, np.zeros(9), "focal length")],
)
def test_unaligned_or_uncalibrated_frames_are_refused(depth, intrinsics, problem):
    info = SimpleNamespace(height=2, width=3, k=intrinsics.ravel())
    with pytest.raises(Lmm3dpError, match=problem):
        to_frame(image(RGB, "rgb8"), image(depth, "16UC1"), info, Pose.from_xyzw([0, 0, 0]))


@pytest.mark.parametrize("padding", [0, 12])
def test_the_conversions_equal_cv_bridges(padding):
    bridge = pytest.importorskip("cv_bridge", reason="the ROS wheels lack cv_bridge").CvBridge()
    rgba = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    for pixels, encoding in ((RGB, "rgb8"), (RGB, "bgr8"), (rgba, "rgba8"), (rgba, "bgra8")):
        message = image(pixels, encoding, padding)
        assert np.array_equal(to_color(message), bridge.imgmsg_to_cv2(message, "rgb8"))
    for pixels, encoding, unit in ((MILLIMETRES % 65535, "16UC1", 1e-3), (METRES, "32FC1", 1)):
        message = image(pixels, encoding, padding)
        assert to_depth(message) == pytest.approx(unit * bridge.imgmsg_to_cv2(message))
