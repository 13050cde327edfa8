"""Finds the ChArUco board in an image."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lmm3dp_core.board import MARGIN, board_image, charuco_board
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import CameraFrame

_MIN_CORNERS = 8
# From a metre away, a marker's cells are two or three pixels wide: too few for the detector.
_ENLARGEMENT = 3
_PIXELS_PER_SQUARE = 96
_WINDOW, _LARGEST_WINDOW, _BLUR = 1.6, 120, 2.5  # squares; enlarged pixels
_REFINEMENT = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3)


@dataclass(frozen=True, eq=False)
class Sighting:
    corners: Array  # (n, 3) on the board
    pixels: Array  # (n, 2)
    intrinsics: Array
    board: Pose  # in the optical frame, by this image alone

    def errors(self, board: Pose, scale: float) -> Array:
        """(n, 2) pixels, if the board, so scaled, stood at that pose in the optical frame."""
        rays = board.apply(scale * self.corners) @ self.intrinsics.T
        return np.asarray(rays[:, :2] / rays[:, 2:] - self.pixels)


def find_board(frame: CameraFrame, square: float) -> Sighting | None:
    board, gray = charuco_board(square), cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    large = cv2.resize(gray, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC)
    found, ids, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(large)
    if ids is None or len(ids) < _MIN_CORNERS or board.checkCharucoCornersCollinear(ids):
        return None
    corners = np.array(board.getChessboardCorners(), float)[ids.ravel().astype(int)]
    pixels = (_refine(large, corners[:, :2] / square, found[:, 0]) + 0.5) / _ENLARGEMENT - 0.5
    _, turn, shift = cv2.solvePnP(
        corners, pixels, frame.intrinsics, np.zeros(5), flags=cv2.SOLVEPNP_IPPE
    )
    pose = Pose(shift.ravel(), Rotation.from_rotvec(turn.ravel()))
    return Sighting(corners, pixels, frame.intrinsics, pose)


def _refine(gray: Array, in_squares: Array, found: Array) -> Array:
    """Aligns a drawing of the board around each corner, so that the markers' edges count too.

    The corner alone leaves a distant camera's position millimetres off.
    """
    drawn = (in_squares + MARGIN) * _PIXELS_PER_SQUARE - 0.5
    warp, _ = cv2.findHomography(drawn, found)
    expected = cv2.perspectiveTransform(drawn[:, None], warp).astype(np.float32)
    drawing = cv2.warpPerspective(board_image(_PIXELS_PER_SQUARE), warp, gray.shape[::-1])
    on_board = np.zeros_like(gray)
    cv2.fillConvexPoly(on_board, cv2.convexHull(expected).astype(np.int32), (1,))
    black, white = np.percentile(gray[on_board > 0], [5, 95])
    drawing = (black + (white - black) / 255 * drawing).astype(np.uint8)
    spacing = np.median(KDTree(found).query(found, 2)[0][:, 1])
    window = int(min(_WINDOW * spacing, _LARGEST_WINDOW))
    blurred = [cv2.GaussianBlur(each, (0, 0), _BLUR) for each in (drawing, gray)]
    aligned, _, _ = cv2.calcOpticalFlowPyrLK(
        blurred[0],
        blurred[1],
        expected,
        expected.copy(),
        winSize=(window, window),
        maxLevel=0,
        criteria=_REFINEMENT,
    )
    return np.asarray(aligned[:, 0], float)
