"""Hand-eye calibration of every camera at once, from views of a board that lies still."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from lmm3dp_cameras.sighting import Sighting
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.settings import HAND_CAMERA

MIN_VIEWS = 6  # of the hand's camera; one is enough for a camera that stands still
MAX_RESIDUAL = 2.0  # pixels

# Turns of the hand about the board, in degrees: yaw, then two tilts. Each is near the one before.
_ORBIT = (
    (30, 0, 0), (25, 18, 0), (0, 15, 15), (-25, 18, 0), (-35, 0, 15), (-25, -18, 10),
    (0, -20, 0), (25, -15, 15), (35, -10, -12), (0, 0, -18), (-30, 5, -15),
)  # fmt: skip
_BOARD = ""  # its key among the unknown poses


@dataclass(frozen=True, eq=False)
class View:
    hand: Pose
    sightings: dict[str, Sighting]  # of the cameras that saw the board


@dataclass(frozen=True, eq=False)
class Solution:
    optical: dict[str, Pose]  # each camera's optical frame, in the hand or in the base frame
    residuals: dict[str, float]  # root mean square, in pixels
    views: dict[str, int]


def orbit(fingertips: Pose, distance: float) -> Iterator[Pose]:
    """Fingertip poses around the point that lies `distance` ahead of them."""
    ahead = Pose.from_xyzw([0, 0, distance])
    for angles in _ORBIT:
        turn = Pose(np.zeros(3), Rotation.from_euler("zyx", angles, degrees=True))
        yield fingertips @ ahead @ turn @ ahead.inverse()


def solve(views: Sequence[View], cameras: Sequence[str]) -> Solution:
    seen = {name: [view for view in views if name in view.sightings] for name in cameras}
    for name, own in seen.items():
        if len(own) < (MIN_VIEWS if name == HAND_CAMERA else 1):
            raise Lmm3dpError(
                ErrorCode.BAD_CALIBRATION,
                f"The {name} camera found the board in only {len(own)} of {len(views)} views. "
                "Lay it flat and well lit, where both cameras see all of it.",
            )
    first = _first_estimate(seen)

    def poses(steps: Array) -> dict[str, Pose]:
        return {
            name: pose @ Pose(step[:3], Rotation.from_rotvec(step[3:]))
            for (name, pose), step in zip(first.items(), steps.reshape(-1, 6), strict=True)
        }

    def errors(steps: Array) -> Array:
        return np.concatenate([_errors(name, seen[name], poses(steps)) for name in seen]).ravel()

    best = poses(least_squares(errors, np.zeros(6 * len(first)), loss="soft_l1", x_scale="jac").x)
    residuals = {
        name: float(np.sqrt((_errors(name, own, best) ** 2).sum(axis=1).mean()))
        for name, own in seen.items()
    }
    for name, residual in residuals.items():
        if not residual < MAX_RESIDUAL:
            raise Lmm3dpError(
                ErrorCode.BAD_CALIBRATION,
                f"The {name} camera's views disagree by {residual:.1f} pixels. Check that neither "
                "the board nor a camera moved, and measure a printed square for --square.",
            )
    del best[_BOARD]
    return Solution(best, residuals, {name: len(own) for name, own in seen.items()})


def _first_estimate(seen: dict[str, list[View]]) -> dict[str, Pose]:
    hands = [view.hand for view in seen[HAND_CAMERA]]
    boards = [view.sightings[HAND_CAMERA].board for view in seen[HAND_CAMERA]]
    rotation, position = cv2.calibrateHandEye(
        *_split(hands), *_split(boards), method=cv2.CALIB_HAND_EYE_PARK
    )
    on_hand = Pose(position.ravel(), Rotation.from_matrix(rotation))
    board = hands[0] @ on_hand @ boards[0]
    fixed = {name: board @ own[0].sightings[name].board.inverse() for name, own in seen.items()}
    return fixed | {HAND_CAMERA: on_hand, _BOARD: board}


def _split(poses: list[Pose]) -> tuple[list[Array], list[Array]]:
    return [pose.rotation.as_matrix() for pose in poses], [pose.position for pose in poses]


def _errors(name: str, views: list[View], poses: dict[str, Pose]) -> Array:
    cameras = [view.hand @ poses[name] if name == HAND_CAMERA else poses[name] for view in views]
    return np.concatenate(
        [
            view.sightings[name].errors(camera.inverse() @ poses[_BOARD])
            for view, camera in zip(views, cameras, strict=True)
        ]
    )
