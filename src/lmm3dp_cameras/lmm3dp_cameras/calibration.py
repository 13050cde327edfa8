"""The calibration file: where each camera's link is, in the base frame or in the hand's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import yaml
from pydantic import Field

from lmm3dp_cameras.easy_handeye import SUFFIX, HandEye, as_hand_eye
from lmm3dp_cameras.transforms import TransformTree, look_up
from lmm3dp_core.advice import calibrate_advice
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import StrictModel, cause_of, read_yaml, validated, write_atomically
from lmm3dp_core.geometry import Pose
from lmm3dp_core.settings import HAND_CAMERA, Settings, Vector, link_frame

FORMAT_VERSION = 1
# A camera's link has x forward and z up; its optical frame has z forward and y down.
OPTICAL_IN_LINK = Pose.from_xyzw([0, 0, 0], [-0.5, 0.5, -0.5, 0.5])

_FURTHEST_FROM_BASE, _FURTHEST_FROM_HAND = 5.0, 0.5
_UNIT_TOLERANCE = 0.01
_MAX_SQUINT = np.radians(50)


@dataclass(frozen=True, eq=False)
class Placement(Pose):
    """A camera's link in its mount, or with `is_optical` the optical frame of its colour."""

    is_optical: bool = False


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


def load_calibration(path: Path, settings: Settings, whole: bool = True) -> dict[str, Placement]:
    """The pose of each camera of the settings. One that cannot be right is refused.

    `path` is a file of ours, one of easy_handeye2's, or a folder of those. As each of them holds
    one camera, they need not cover all unless `whole`.
    """
    placements: dict[str, Placement] = {}
    for file in calibration_files(path):
        try:
            document = read_yaml(file)
            hand_eye = as_hand_eye(document, file)
            found = (
                _from_hand_eye(hand_eye, file, settings)
                if hand_eye
                else _from_own(document, file, settings)
            )
        except Lmm3dpError as error:
            raise Lmm3dpError(ErrorCode.BAD_CALIBRATION, error.message) from error
        for name in found.keys() & placements.keys():
            raise _bad(path, f"{file.name} is a second calibration of the {name} camera")
        placements |= found
    for name in settings.cameras:
        if name not in placements and (whole or not placements):
            advice = f"give a folder with a {SUFFIX} file for each camera"
            raise _bad(path, f"the {name} camera is missing; {advice}")
    return placements


def calibration_files(path: Path) -> list[Path]:
    return sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]


def link_poses(placements: dict[str, Placement], tree: TransformTree) -> dict[str, Pose] | None:
    """A frame has one parent, so a calibration of an optical frame must move the driver's link.

    None until `tree` has where each such frame is on its link.
    """
    links: dict[str, Pose] = dict(placements)
    for name, placement in placements.items():
        if placement.is_optical:
            if not (link := look_up(tree, link_frame(name), f"{name}_color_optical_frame")):
                return None
            links[name] = placement @ link
    return links


def check_writable(path: Path) -> None:
    if path.is_dir() or path.suffix == SUFFIX:
        raise Lmm3dpError(
            ErrorCode.BAD_CALIBRATION,
            f"{path} is easy_handeye2's to write. Give calibration:= a .yaml file.",
        )


def _from_own(document: dict[str, Any], path: Path, settings: Settings) -> dict[str, Placement]:
    version = str(document.get("format_version", ""))
    if version.isdecimal() and float(version) > FORMAT_VERSION:
        raise _bad(path, f"format version {version} is from a newer lmm3dp than this")
    mounts, placements = validated(document, _File, path).cameras, {}
    for name in settings.cameras:
        if name not in mounts:
            raise _bad(path, f"the {name} camera is missing")
        if problem := _problem(name, mounts[name], settings):
            raise _bad(path, f"the {name} camera's {problem}")
        pose = Pose.from_xyzw(mounts[name].position, mounts[name].xyzw)
        placements[name] = Placement(pose.position, pose.rotation)
    return placements


def _from_hand_eye(file: HandEye, path: Path, settings: Settings) -> dict[str, Placement]:
    try:
        name = file.camera(settings)
        pose = file.parent(settings) @ Pose.from_xyzw(file.position, file.xyzw)
        frame = file.parameters.tracking_base_frame.lower()
        link = pose @ OPTICAL_IN_LINK.inverse() if "optical" in frame else pose
        mount = Mount(position=link.position.tolist(), xyzw=link.xyzw.tolist())
    except ValueError as error:
        raise _bad(path, cause_of(error)) from error
    if problem := _problem(name, mount, settings):
        raise _bad(path, f"as a pose of the {name} camera's {frame}, its {problem}")
    # A RealSense's link is at its depth sensor, and the colour sensor is beside that.
    is_optical = "optical" in frame and "depth" not in frame
    pose = pose if is_optical else link
    return {name: Placement(pose.position, pose.rotation, is_optical)}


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
        f"{path}: {problem}. Correct it, or remove it. {calibrate_advice()} to make another.",
    )
