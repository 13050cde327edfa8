"""Finds the ChArUco board in an image."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.board import charuco_board
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import CameraFrame

_MIN_CORNERS = 8
# From a metre away, a marker's cells are two or three pixels wide: too few for the detector.
_ENLARGEMENT = 3
_REFINEMENT = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3)


@dataclass(frozen=True, eq=False)
class Sighting:
    corners: Array  # (n, 3) on the board
    pixels: Array  # (n, 2)
    intrinsics: Array
    board: Pose  # in the optical frame, by this image alone

    def errors(self, board: Pose) -> Array:
        """(n, 2) pixels, if the board stood at that pose in the optical frame."""
        rays = board.apply(self.corners) @ self.intrinsics.T
        return np.asarray(rays[:, :2] / rays[:, 2:] - self.pixels)


def find_board(frame: CameraFrame, square: float) -> Sighting | None:
    board, gray = charuco_board(square), cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    large = cv2.resize(gray, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC)
    found, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(large)
    if ids is None or len(ids) < _MIN_CORNERS or board.checkCharucoCornersCollinear(ids):
        return None
    # The detector's own corners are half a pixel off in some releases of OpenCV.
    found = cv2.cornerSubPix(large, found, (2 * _ENLARGEMENT,) * 2, (-1, -1), _REFINEMENT)
    pixels = (found[:, 0].astype(float) + 0.5) / _ENLARGEMENT - 0.5
    corners = np.array(board.getChessboardCorners(), float)[ids.ravel().astype(int)]
    _, turn, shift = cv2.solvePnP(
        corners, pixels, frame.intrinsics, np.zeros(5), flags=cv2.SOLVEPNP_IPPE
    )
    pose = Pose(shift.ravel(), Rotation.from_rotvec(turn.ravel()))
    return Sighting(corners, pixels, frame.intrinsics, pose)
