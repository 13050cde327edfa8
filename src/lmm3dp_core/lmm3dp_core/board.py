"""The ChArUco board that calibrates the cameras. It fits a sheet of A3 or tabloid paper."""

import cv2

from lmm3dp_core.geometry import Array

COLUMNS, ROWS, SQUARE = 7, 5, 0.05
_MARKER_SHARE = 0.75
MARGIN = 0.25  # of a square: the white border that the outer markers need


def charuco_board(square: float = SQUARE) -> cv2.aruco.CharucoBoard:
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard((COLUMNS, ROWS), square, _MARKER_SHARE * square, markers)


def board_image(pixels_per_square: int) -> Array:
    """(height, width) uint8, with its margin."""
    margin = round(MARGIN * pixels_per_square)
    width, height = (count * pixels_per_square + 2 * margin for count in (COLUMNS, ROWS))
    return charuco_board().generateImage((width, height), marginSize=margin)
