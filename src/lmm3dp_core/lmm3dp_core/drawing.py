"""Draws a keyframe on a camera's image."""

import numpy as np
from PIL import Image, ImageDraw

from lmm3dp_core.geometry import Array
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import CameraFrame

_NEAREST, _FAINTEST = 0.02, 1e-3


def gripper_lines(is_open: bool) -> Array:
    """Segments (4, 2, 3) that sketch the hand, in the frame of the point between its fingertips."""
    half = 0.04 if is_open else 0.008
    return np.array(
        [
            [[0, -half, 0], [0, -half, -0.05]],
            [[0, half, 0], [0, half, -0.05]],
            [[0, -0.04, -0.05], [0, 0.04, -0.05]],
            [[0, 0, -0.05], [0, 0, -0.1]],
        ]
    )


def draw_gripper(
    frame: CameraFrame, keyframe: Keyframe, size: tuple[int, int], scores: Array | None = None
) -> Image.Image:
    """The frame's image at `size`, with the hand where the keyframe puts it.

    `scores` (n, 4) are points with a score each, drawn from blue at 0 to yellow at 1.
    """
    image = Image.fromarray(frame.color).resize(size)
    draw, scale = ImageDraw.Draw(image), np.divide(size, frame.depth.shape[::-1])

    def pixels(points: Array) -> list[float]:
        seen = frame.pose.inverse().apply(points)
        if seen[:, 2].min() < _NEAREST:
            return []
        return list(((seen @ frame.intrinsics.T)[:, :2] / seen[:, 2:] * scale).ravel())

    for row in () if scores is None else scores[scores[:, 3] > _FAINTEST]:
        if centre := pixels(row[None, :3]):
            warmth = round(255 * np.sqrt(row[3]))
            draw.circle(centre, 3, (warmth, warmth, 255 - warmth), "black")
    for ends in keyframe.pose.apply(gripper_lines(keyframe.gripper_open)):
        if line := pixels(ends):
            draw_outlined(draw, line)
    return image


def draw_outlined(draw: ImageDraw.ImageDraw, line: list[float]) -> None:
    """A stroke of the hand, which shows on any background."""
    draw.line(line, "black", 5)
    draw.line(line, "lime", 3)
