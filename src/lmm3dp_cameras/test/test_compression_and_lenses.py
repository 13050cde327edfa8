import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from lmm3dp_cameras.images import to_color, to_depth
from lmm3dp_cameras.lens import Lens, aligned
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose

COUNTS = np.array([[0, 0, 500], [503, 0, 60], [40000, 1, 0]], np.uint16)
MATRIX = np.array([[100, 0, 40], [0, 100, 30], [0, 0, 1.0]])


def compressed(form, data):
    return SimpleNamespace(header=SimpleNamespace(frame_id="front"), format=form, data=data)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def rvl(counts):
    numbers, left, last, digits = [], counts.ravel().tolist(), 0, ""
    while left:
        empty = next((n for n, count in enumerate(left) if count), len(left))
        end = [*left, 0].index(0, empty)
        numbers += [empty, end - empty]
        for count in left[empty:end]:
            numbers.append(2 * (count - last) if count >= last else 2 * (last - count) - 1)
            last = count
        left = left[end:]
    for number in numbers:
        *lower, highest = f"{number:o}"[::-1]
        digits += "".join(f"{8 + int(digit):x}" for digit in lower) + highest
    words = np.frombuffer(bytes.fromhex(digits + "0" * (-len(digits) % 8)), ">u4")
    return struct.pack("<II", *counts.shape[::-1]) + words.astype("<u4").tobytes()


@pytest.mark.parametrize(
    "form", ["rgb8; jpeg compressed bgr8", "bgr8; jpeg compressed bgr8", "jpeg"]
)
def test_compressed_red_is_red(form):
    data = cv2.imencode(".jpg", np.full((8, 8, 3), (0, 0, 250), np.uint8))[1]
    assert to_color(compressed(form, data))[0, 0].tolist() == pytest.approx([250, 0, 0], abs=3)


@pytest.mark.parametrize(("codec", "pack"), [(" png", png), ("", png), (" rvl", rvl)])
def test_compressed_depth_comes_out_in_metres(codec, pack):
    data = struct.pack("<iff", 0, 10100, -1009) + pack(COUNTS)
    assert to_depth(compressed(f"16UC1; compressedDepth{codec}", data)) == pytest.approx(
        COUNTS / 1000
    )
    inverse = to_depth(compressed(f"32FC1; compressedDepth{codec}", data))
    assert inverse == pytest.approx((COUNTS > 0) * 10100 / (COUNTS + 1009.0))


@pytest.mark.parametrize(
    ("form", "data", "problem"),
    [
        ("16UC1; jpeg compressed mono8", png(COUNTS.astype(np.uint8)), "has lost the depth"),
        ("16UC1; compressedDepth png", b"", "empty"),
        ("16UC1; compressedDepth png", bytes(99), "no image"),
        ("16UC1; compressedDepth rvl", bytes(12) + rvl(COUNTS)[:-4], "cut off|does not fit"),
        ("16UC1; compressedDepth rvl", b"\xff" * 99, "claims to be"),
    ],
)
def test_depth_that_does_not_unpack_is_named(form, data, problem):
    with pytest.raises(Lmm3dpError, match=f"BAD_FRAME.*front.*({problem})"):
        to_depth(compressed(form, data))


def info(model, distortion):
    rectified = np.c_[MATRIX * [0.9, 0.9, 1], np.zeros(3)]
    return SimpleNamespace(
        width=80, height=60, k=MATRIX, p=rectified, distortion_model=model, d=distortion
    )


@pytest.mark.parametrize(
    ("model", "distortion", "radius"),
    [
        ("plumb_bob", [-1, 0, 0, 0, 0], 0.3 * (1 - 0.09)),
        ("rational_polynomial", [0, 0, 0, 0, 0, 2, 0, 0], 0.3 / (1 + 2 * 0.09)),
        ("equidistant", [-1, 0, 0, 0], np.arctan(0.3) - np.arctan(0.3) ** 3),
    ],
)
def test_a_pixel_comes_from_where_the_lens_bends_its_ray(model, distortion, radius):
    columns = np.indices((60, 80), np.float32)[1]
    assert Lens.of(info(model, distortion)).undistorted(columns)[30, 70] == round(40 + 100 * radius)


def test_a_rectified_image_has_the_other_matrix_and_an_unknown_lens_is_named():
    lens = Lens.of(info("plumb_bob", [-1, 0, 0, 0, 0]), rectified=True)
    assert (lens.intrinsics[0, 0], lens.distortion) == (90, ())
    with pytest.raises(ValueError, match="'kb4'"):
        Lens.of(info("kb4", [1, 0, 0, 0]))


def test_in_aligned_depth_the_near_hides_the_far_and_nothing_lies_between():
    depth, lens = np.full((60, 80), 2, np.float32), Lens.of(info("", []))
    depth[:, 30:40] = 0.5
    row = aligned(depth, lens, lens, Pose.from_xyzw([0.04, 0, 0]))[30]
    assert row.tolist() == [0] * 2 + [2] * 30 + [0] * 6 + [0.5] * 10 + [2] * 32
