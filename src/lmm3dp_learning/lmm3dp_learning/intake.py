"""Looks demonstrations over before the long work: are they fit to learn from, by which views?"""

from pathlib import Path

import numpy as np

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.observation import CameraFrame
from lmm3dp_core.settings import HAND_CAMERA, Box, Settings, fixed_first
from lmm3dp_learning.demonstration import Demonstration, load_demonstration, load_outline
from lmm3dp_perception.patches import Grid

# Rows and columns of DINO patches. A fixed camera is further from the scene, and needs more.
FIXED_GRID, HAND_GRID = (21, 28), (12, 16)

_EVERY_PIXEL, _FEWEST_READINGS = 4, 20


def check_demonstrations(folders: list[Path], settings: Settings) -> None:
    """The length of each, and the views of one for each sentence: images are slow to read."""
    samples: dict[tuple[Path, str], Path] = {}
    for folder in folders:
        outline = load_outline(folder)
        _check_length(len(outline.keyframes), settings, folder)
        samples.setdefault((folder.parent, outline.instruction), folder)
    for folder in samples.values():
        check_demonstration(load_demonstration(folder), settings, folder)


def check_demonstration(shown: Demonstration, settings: Settings, name: object) -> None:
    _check_length(len(shown.steps), settings, name)
    views = [step.observation.frames for step in shown.steps]
    for camera in views[0]:
        if not any(_sees(view[camera], settings.workspace) for view in views if camera in view):
            raise Lmm3dpError(
                ErrorCode.BAD_CONFIGURATION,
                f"The {camera} camera sees nothing of the workspace in the demonstration {name}. "
                "Aim it at the workspace or remove it; check its calibration, and `workspace`.",
            )


def camera_grids(folders: list[Path]) -> dict[str, Grid]:
    """For each camera that all the demonstrations have."""
    shared = load_outline(folders[0]).cameras
    for folder in folders:
        own = load_outline(folder).cameras
        if not set(own) & set(shared):
            raise Lmm3dpError(
                ErrorCode.BAD_CONFIGURATION,
                f"{folder} has none of the cameras of the demonstrations before it, "
                f"{', '.join(shared)}. Train on those of one cell.",
            )
        shared = tuple(name for name in shared if name in own)
    return fixed_first({name: HAND_GRID if name == HAND_CAMERA else FIXED_GRID for name in shared})


def _check_length(keyframes: int, settings: Settings, name: object) -> None:
    if keyframes > settings.max_keyframes:
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            f"The demonstration {name} has {keyframes} keyframes, and a skill is stopped after "
            f"{settings.max_keyframes}. Raise `max_keyframes` in the settings, or leave it out.",
        )


def _sees(frame: CameraFrame, workspace: Box) -> bool:
    rows, columns = np.mgrid[tuple(slice(0, size, _EVERY_PIXEL) for size in frame.depth.shape)]
    depth = frame.depth[rows, columns]
    pixels = np.stack([columns, rows, np.ones_like(rows)], axis=-1)[depth > 0]
    points = pixels @ np.linalg.inv(frame.intrinsics).T * depth[depth > 0, None]
    if len(points) < _FEWEST_READINGS:
        return False
    return bool(workspace.contains(frame.pose.apply(points)).sum() >= _FEWEST_READINGS)
