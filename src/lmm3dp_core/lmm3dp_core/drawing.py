"""Draws a keyframe on a camera's image."""

import numpy as np
from PIL import Image, ImageDraw

from lmm3dp_core.geometry import Array
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import CameraFrame

_NEAREST = 0.02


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


def draw_gripper(frame: CameraFrame, keyframe: Keyframe, size: tuple[int, int]) -> Image.Image:
    """The frame's image at `size`, with the hand where the keyframe puts it."""
    image = Image.fromarray(frame.color).resize(size)
    draw, scale = ImageDraw.Draw(image), np.divide(size, frame.depth.shape[::-1])
    for ends in (frame.pose.inverse() @ keyframe.pose).apply(gripper_lines(keyframe.gripper_open)):
        if ends[:, 2].min() > _NEAREST:
            line = ((ends @ frame.intrinsics.T)[:, :2] / ends[:, 2:] * scale).ravel().tolist()
            draw.line(line, "black", 5)
            draw.line(line, "lime", 3)
    return image
