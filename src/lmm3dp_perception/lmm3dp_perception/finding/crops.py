"""Pictures of one segment."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_perception.cloud import VOXEL
from lmm3dp_perception.finding.relief import Relief

_MARGIN = 1.3
_MIN_SHARE = 0.3  # of the points that the best camera has
_BACKGROUND = (128, 128, 128)


def cameras_of(relief: Relief, members: Array) -> list[str]:
    """Those that show a fair part of a segment, the one that shows most first."""
    names, counts = np.unique(relief.cameras[members], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return [str(names[i]) for i in order if counts[i] >= _MIN_SHARE * counts.max()]


def crop(observation: Observation, relief: Relief, members: Array, camera: str) -> Array:
    """A square around it, with its surroundings blanked: they would be named instead."""
    frame = observation.frames[camera]
    pixels = _silhouette(frame, relief.measured[members[relief.cameras[members] == camera]])
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    side = round(_MARGIN * (high - low).max())
    corner = ((low + high - side) / 2).round().astype(int)
    shown = Image.new("L", frame.depth.shape[::-1], 0)
    ImageDraw.Draw(shown).polygon(pixels.ravel().tolist(), fill=255)
    square = Image.new("RGB", (side, side), _BACKGROUND)
    square.paste(Image.fromarray(frame.color), tuple((-corner).tolist()), shown)
    return np.asarray(square)


def _silhouette(frame: CameraFrame, points: Array) -> Array:
    """The corners of a polygon around the points, with room for the edges that depth loses."""
    local = frame.pose.inverse().apply(points)
    around = 1.5 * VOXEL * np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
    projected = (local[:, None] + around).reshape(-1, 3) @ frame.intrinsics.T
    pixels = projected[:, :2] / projected[:, 2:]
    return np.asarray(pixels[ConvexHull(pixels).vertices])
