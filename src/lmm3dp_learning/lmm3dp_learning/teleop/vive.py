"""An HTC VIVE controller. While its grip is squeezed, the hand moves as the controller does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_learning.teleop.source import TICK, Feed, Wish, Wishes

# SteamVR's room has y up and -z forward; the base has z up and x forward.
_ROOM_IN_BASE = Rotation.from_matrix([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])
_FASTEST_WRIST = 4.0  # m/s; anything faster is the tracking, jumping


@dataclass(frozen=True)
class Reading:
    pose: Pose | None  # in the room; None while tracking is lost
    grip: bool = False
    trigger: bool = False
    menu: bool = False
    pad: bool = False
    answered: bool = True  # else the buttons are unknown


class Vive:
    help = "Squeeze the grip to move. Trigger: gripper. Menu: mark. Trackpad: end the take."
    drives = True

    def __init__(self, read: Callable[[], Reading], facing: float = 0) -> None:
        """`facing` is the yaw, in the base frame, of the room's forward direction."""
        self._read = read
        self._room = Pose(np.zeros(3), Rotation.from_euler("z", facing) * _ROOM_IN_BASE)

    def perform(self, feed: Feed) -> Wishes:
        # A button that is already down counts only once it has been let go.
        before, then = Reading(None, grip=True, trigger=True, menu=True, pad=True), feed.time
        clutch: tuple[Pose, Pose] | None = None  # controller and hand, when the grip closed
        while not ((now := self._read()).pad and not before.pad):
            target, now = None, now if now.answered else replace(before, pose=None)
            if now.pose is None or not now.grip or _jumped(before.pose, now.pose, feed.time - then):
                clutch = None
            elif clutch:
                (start, hand), held = clutch, self._room @ now.pose
                turn = held.rotation * start.rotation.inv()
                target = Pose(hand.position + held.position - start.position, turn * hand.rotation)
            elif not before.grip:
                clutch = self._room @ now.pose, feed.hand
            then = feed.time
            yield Wish(target, now.trigger and not before.trigger, now.menu and not before.menu)
            before = now


def _jumped(before: Pose | None, now: Pose, seconds: float) -> bool:
    return before is not None and before.distance_to(now) > _FASTEST_WRIST * max(seconds, TICK)


@contextmanager
def steam_vr() -> Iterator[Callable[[], Reading]]:
    """Gives a reader of the first controller that is switched on."""
    import openvr

    try:
        system = openvr.init(openvr.VRApplication_Other)
    except openvr.OpenVRError as error:
        raise _no_controller(f"SteamVR is not running ({type(error).__name__})") from error
    try:
        controllers = [
            index
            for index in range(openvr.k_unMaxTrackedDeviceCount)
            if system.getTrackedDeviceClass(index) == openvr.TrackedDeviceClass_Controller
            and system.isTrackedDeviceConnected(index)
        ]
        if not controllers:
            raise _no_controller("SteamVR sees no controller")
        origin = openvr.TrackingUniverseStanding
        yield lambda: to_reading(*system.getControllerStateWithPose(origin, controllers[0]))
    finally:
        openvr.shutdown()


def to_reading(answered: bool, state: Any, tracked: Any) -> Reading:
    import openvr

    if not answered:
        return Reading(None, answered=False)
    buttons = (
        openvr.k_EButton_Grip,
        openvr.k_EButton_SteamVR_Trigger,
        openvr.k_EButton_ApplicationMenu,
        openvr.k_EButton_SteamVR_Touchpad,
    )
    sure = tracked.bPoseIsValid and tracked.eTrackingResult == openvr.TrackingResult_Running_OK
    pose = Pose.from_matrix(np.array(tracked.mDeviceToAbsoluteTracking.m)) if sure else None
    return Reading(pose, *(bool(state.ulButtonPressed >> button & 1) for button in buttons))


def _no_controller(cause: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.NODE_UNAVAILABLE, f"{cause}. Start SteamVR, and switch a controller on."
    )
