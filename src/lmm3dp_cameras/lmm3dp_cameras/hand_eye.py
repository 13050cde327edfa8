"""Hand-eye calibration of every camera at once, from views of a board that lies still."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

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
MAX_SCALE_ERROR = 0.01

# Turns of the hand about the board, in degrees: yaw, then two tilts. Each is near the one before.
_ORBIT = (
    (30, 0, 0), (25, 18, 0), (0, 15, 15), (-25, 18, 0), (-35, 0, 15), (-25, -18, 10),
    (0, -20, 0), (25, -15, 15), (35, -10, -12), (0, 0, -18), (-30, 5, -15),
)  # fmt: skip
# Turns about one point fit a board of any size, so the point moves too. In metres.
_SHIFTS = ((0.04, 0, -0.03), (0, 0.04, 0.02), (-0.04, 0, -0.03), (0, -0.04, 0.02))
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
    for angles, shift in zip(_ORBIT, cycle(_SHIFTS)):
        turn = Pose(np.array(shift), Rotation.from_euler("zyx", angles, degrees=True))
        yield fingertips @ ahead @ turn @ ahead.inverse()


def solve(views: Sequence[View], cameras: Sequence[str], square: float) -> Solution:
    seen = {name: [view for view in views if name in view.sightings] for name in cameras}
    for name, own in seen.items():
        if len(own) < (MIN_VIEWS if name == HAND_CAMERA else 1):
            raise _bad(
                f"The {name} camera found the board in only {len(own)} of {len(views)} views. "
                "Lay it flat and well lit where both cameras see it, 30 cm under the fingertips."
            )
    loose, scale = _fit(seen, _first_estimate(seen), free_scale=True)
    _residuals(seen, loose, scale)
    if abs(scale - 1) > MAX_SCALE_ERROR:
        raise _bad(
            f"By the arm's motion a square measures {scale * square:.4f} m, not {square}. "
            "Measure one on the print, and give that as --square."
        )
    best, _ = _fit(seen, loose, free_scale=False)
    optical = {name: best[name] for name in seen}
    return Solution(optical, _residuals(seen, best, 1), {n: len(own) for n, own in seen.items()})


def _fit(
    seen: dict[str, list[View]], start: dict[str, Pose], free_scale: bool
) -> tuple[dict[str, Pose], float]:
    """The poses, and the board's size as a multiple of the stated one, that fit the pixels best."""

    def unpack(steps: Array) -> tuple[dict[str, Pose], float]:
        moves = steps[: 6 * len(start)].reshape(-1, 6)
        poses = {
            name: pose @ Pose(move[:3], Rotation.from_rotvec(move[3:]))
            for (name, pose), move in zip(start.items(), moves, strict=True)
        }
        return poses, float(np.exp(steps[-1])) if free_scale else 1.0

    def errors(steps: Array) -> Array:
        return np.concatenate([_errors(name, seen[name], *unpack(steps)) for name in seen]).ravel()

    none = np.zeros(6 * len(start) + free_scale)
    return unpack(least_squares(errors, none, loss="soft_l1", x_scale="jac").x)


def _residuals(
    seen: dict[str, list[View]], poses: dict[str, Pose], scale: float
) -> dict[str, float]:
    residuals = {
        name: float(np.sqrt((_errors(name, own, poses, scale) ** 2).sum(axis=1).mean()))
        for name, own in seen.items()
    }
    for name, residual in residuals.items():
        if not residual < MAX_RESIDUAL:
            raise _bad(
                f"The {name} camera's views disagree by {residual:.1f} pixels. Check that neither "
                "the board nor a camera moved, and that the serial numbers are not swapped."
            )
    return residuals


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


def _errors(name: str, views: list[View], poses: dict[str, Pose], scale: float) -> Array:
    cameras = [view.hand @ poses[name] if name == HAND_CAMERA else poses[name] for view in views]
    return np.concatenate(
        [
            view.sightings[name].errors(camera.inverse() @ poses[_BOARD], scale)
            for view, camera in zip(views, cameras, strict=True)
        ]
    )


def _bad(message: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CALIBRATION, message)
