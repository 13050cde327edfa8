"""The calibration file: where each camera's link is, in the base frame or in the hand's."""

from pathlib import Path
from typing import Annotated

import numpy as np
import yaml
from pydantic import Field

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import StrictModel, read_yaml, validated, write_atomically
from lmm3dp_core.geometry import Pose
from lmm3dp_core.settings import HAND_CAMERA, Settings, Vector

FORMAT_VERSION = 1

_FURTHEST_FROM_BASE, _FURTHEST_FROM_HAND = 5.0, 0.5
_UNIT_TOLERANCE = 0.01
_MAX_SQUINT = np.radians(50)


class Mount(StrictModel):
    position: Vector
    xyzw: tuple[float, float, float, float]
    residual_px: float | None = None


class _File(StrictModel):
    format_version: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    cameras: dict[str, Mount]


def save_calibration(path: Path, poses: dict[str, Pose], residuals: dict[str, float]) -> None:
    cameras = {
        name: {
            "position": pose.position.round(6).tolist(),
            "xyzw": pose.xyzw.round(8).tolist(),
            "residual_px": round(residuals[name], 3),
        }
        for name, pose in poses.items()
    }
    document = {"format_version": FORMAT_VERSION, "cameras": cameras}
    write_atomically(
        path, yaml.safe_dump(document, sort_keys=False, default_flow_style=None).encode()
    )


def load_calibration(path: Path, settings: Settings) -> dict[str, Pose]:
    """The pose of each camera of the settings. One that cannot be right is refused."""
    try:
        document = read_yaml(path)
        version = str(document.get("format_version", ""))
        if version.isdecimal() and float(version) > FORMAT_VERSION:
            raise _bad(path, f"format version {version} is from a newer lmm3dp than this")
        mounts = validated(document, _File, path).cameras
    except Lmm3dpError as error:
        raise Lmm3dpError(ErrorCode.BAD_CALIBRATION, error.message) from error
    for name in settings.cameras:
        if name not in mounts:
            raise _bad(path, f"the {name} camera is missing")
        if problem := _problem(name, mounts[name], settings):
            raise _bad(path, f"the {name} camera's {problem}")
    return {
        name: Pose.from_xyzw(mounts[name].position, mounts[name].xyzw) for name in settings.cameras
    }


def _problem(name: str, mount: Mount, settings: Settings) -> str:
    on_hand = name == HAND_CAMERA
    distance, length = np.linalg.norm(mount.position), np.linalg.norm(mount.xyzw)
    if distance > (_FURTHEST_FROM_HAND if on_hand else _FURTHEST_FROM_BASE):
        return f"position is {distance:.1f} m from its mount: give metres, not millimetres"
    if abs(length - 1) > _UNIT_TOLERANCE:
        return f"xyzw has the length {length:.3f}, so it is not a unit quaternion"

    middle = np.add(settings.workspace.low, settings.workspace.high) / 2
    wanted = np.array([0, 0, 1]) if on_hand else middle - mount.position

    def looks_there(xyzw: tuple[float, ...]) -> bool:
        forward = Pose.from_xyzw(mount.position, xyzw).rotation.apply([1, 0, 0])
        return bool(forward @ wanted > np.cos(_MAX_SQUINT) * np.linalg.norm(wanted))

    if looks_there(mount.xyzw):
        return ""
    target = "along the fingers" if on_hand else "at the workspace"
    if looks_there((*mount.xyzw[1:], mount.xyzw[0])):
        return f"xyzw seems to be in wxyz order: only read that way does the camera look {target}"
    return f"x axis does not point {target}: give its link, not its optical frame, in xyzw order"


def _bad(path: Path, problem: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.BAD_CALIBRATION,
        f"{path}: {problem}. Correct it, or remove it and run `calibrate`.",
    )
