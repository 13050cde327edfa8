"""Whether a camera's stream, and the cameras' calibration, are fit for use."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from lmm3dp_core.advice import calibrate_advice
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_core.settings import Box

MIN_RATE_SHARE, MAX_DELAY, MAX_LEAD = 0.8, 0.5, 0.05
MIN_DEPTH_SHARE, NEAREST, FURTHEST = 0.3, 0.05, 5.0
MAX_GAP, MIN_OVERLAP = 0.008, 200

_NEAR_STRIDE, _FAR_STRIDE = 8, 1  # pixels


def check_stamps(stamps: Sequence[float]) -> None:
    if (np.diff(stamps) <= 0).any():
        raise Lmm3dpError(ErrorCode.CAMERA_FROZEN, "The stamps stand still. Restart the driver.")


def check_timing(stamps: Sequence[float], arrivals: Sequence[float], rate: float) -> str:
    """Of two or more images of one topic, each with its time of arrival on this machine."""
    measured = (len(arrivals) - 1) / (arrivals[-1] - arrivals[0])
    delay = float(np.median(np.subtract(arrivals, stamps)))
    check_stamps(stamps)
    if not -MAX_LEAD < delay < MAX_DELAY:
        raise Lmm3dpError(
            ErrorCode.BAD_FRAME,
            f"The stamps are {delay:+.2f} s behind this machine's clock. Synchronise the "
            "machines' clocks, with chrony or PTP.",
        )
    if measured < MIN_RATE_SHARE * rate:
        raise Lmm3dpError(
            ErrorCode.CAMERA_UNAVAILABLE,
            f"{measured:.1f} images arrive a second, of {rate:g}. Give each camera a USB 3 "
            "controller of its own, look at the machine's load, or lower its `rate`.",
        )
    return f"{measured:.1f} Hz, {1000 * delay:.0f} ms old"


def check_depth(depth: Array) -> str:
    share = float((depth > 0).mean())
    if share < MIN_DEPTH_SHARE:
        raise Lmm3dpError(
            ErrorCode.BAD_FRAME,
            f"Only {share:.0%} of the pixels have depth. Uncover the lenses, and keep the camera "
            "at least 30 cm from what it sees.",
        )
    distance = float(np.median(depth[depth > 0]))
    if not NEAREST < distance < FURTHEST:
        raise Lmm3dpError(
            ErrorCode.BAD_FRAME,
            f"The median depth is {distance:.4g} m. Send millimetres as 16UC1, or metres as "
            "32FC1; or set the camera's depth_scale.",
        )
    return f"depth on {share:.0%}, at {distance:.2f} m"


def check_agreement(near: CameraFrame, far: CameraFrame, workspace: Box) -> str:
    """By the median distance of `near`'s points, where `far` looks too, from `far`'s points."""
    points = _points(near, _NEAR_STRIDE)
    points = points[workspace.contains(points)]
    rays = far.pose.inverse().apply(points) @ far.intrinsics.T
    in_view = (rays[:, :2] > 0) & (rays[:, :2] < rays[:, 2:] * far.depth.shape[::-1])
    shared, others = points[in_view.all(axis=1)], _points(far, _FAR_STRIDE)
    if min(len(shared), len(others)) < MIN_OVERLAP:
        raise Lmm3dpError(
            ErrorCode.BAD_CALIBRATION,
            "The cameras see no common part of the workspace. Bring the hand over it. Is it "
            f"there? {calibrate_advice()}.",
        )
    gap = float(np.median(KDTree(others, balanced_tree=False).query(shared)[0]))
    if gap > MAX_GAP:
        raise Lmm3dpError(
            ErrorCode.BAD_CALIBRATION,
            f"The clouds lie {1000 * gap:.0f} mm apart. Has a camera moved? {calibrate_advice()}. "
            "If they are decimetres apart, look at each camera's depth_scale.",
        )
    return f"{1000 * gap:.1f} mm apart"


def _points(frame: CameraFrame, stride: int) -> Array:
    rows, columns = stride * np.argwhere(frame.depth[::stride, ::stride]).T
    pixels = np.c_[columns, rows, np.ones(len(rows))] * frame.depth[rows, columns, None]
    return frame.pose.apply(pixels @ np.linalg.inv(frame.intrinsics).T)
