"""The `.calib` files of easy_handeye2, each of which places one camera."""

import math
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, FiniteFloat
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import unknown_name
from lmm3dp_core.files import validated
from lmm3dp_core.geometry import Pose
from lmm3dp_core.settings import HAND_CAMERA, Settings

SUFFIX = ".calib"

_SAME = Pose.from_xyzw([0, 0, 0])
# Of franka_description, in the hand's frame.
_FLANGE = Pose(np.zeros(3), Rotation.from_euler("z", math.pi / 4))
_TCP = Pose.from_xyzw([0, 0, 0.1034])


class _Parameters(BaseModel):
    name: str = ""
    calibration_type: Literal["eye_in_hand", "eye_on_base"]
    robot_base_frame: str = ""
    robot_effector_frame: str = ""
    tracking_base_frame: str


class _Vector(BaseModel):
    x: FiniteFloat
    y: FiniteFloat
    z: FiniteFloat


class _Quaternion(_Vector):
    w: FiniteFloat


class _Transform(BaseModel):
    translation: _Vector
    rotation: _Quaternion


class HandEye(BaseModel):
    """The pose of `tracking_base_frame` in the robot's base or effector frame."""

    parameters: _Parameters
    transform: _Transform

    @property
    def position(self) -> tuple[float, float, float]:
        shift = self.transform.translation
        return shift.x, shift.y, shift.z

    @property
    def xyzw(self) -> tuple[float, float, float, float]:
        turn = self.transform.rotation
        return turn.x, turn.y, turn.z, turn.w

    def camera(self, settings: Settings) -> str:
        """Which of the cell's it places. Raises ValueError."""
        given = self.parameters
        on_hand = given.calibration_type == "eye_in_hand"
        names = [name for name in settings.cameras if (name == HAND_CAMERA) == on_hand]
        if not names:
            raise ValueError(f"it is {given.calibration_type}, and the cell has no such camera")
        for text in (given.tracking_base_frame, given.name):
            named = [
                n for n in names if re.search(rf"(^|[\W_]){re.escape(n)}($|[\W_])", text, re.I)
            ]
            if named or len(names) == 1:
                return max(named or names, key=len)
        raise ValueError(f"neither its name nor its frame has one of {', '.join(names)} in it")

    def parent(self, settings: Settings) -> Pose:
        """The frame that it is measured from, in the camera's mount. Raises ValueError."""
        given, robot = self.parameters, settings.robot
        if given.calibration_type == "eye_in_hand":
            frame, hand = given.robot_effector_frame, robot.hand_frame
            flange = f"{hand.removesuffix('hand')}link8"
            known = {hand: _SAME, f"{hand}_tcp": _TCP, flange: _FLANGE}
        else:
            frame, known = given.robot_base_frame, {robot.base_frame: _SAME, "base": _SAME}
        if frame.lstrip("/") not in known:
            raise ValueError(unknown_name("frame of this robot", frame, known))
        return known[frame.lstrip("/")]


def as_hand_eye(document: dict[str, Any], path: Path) -> HandEye | None:
    """None if the document is of another kind."""
    return validated(document, HandEye, path) if "parameters" in document else None
