"""The VIVE's mapping, from synthetic poses, and the keyboard's."""

from types import SimpleNamespace

import numpy as np
import openvr
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_learning.teleop.keyboard import jogged
from lmm3dp_learning.teleop.vive import Reading, Vive, to_reading

HAND = Pose(np.array([0.4, 0, 0.3]), HAND_DOWN)


def at(x=0.0, y=0.0, z=0.0, yaw=0.0, **buttons):
    return Reading(Pose(np.array([x, 1 + y, z]), Rotation.from_euler("y", yaw)), **buttons)


def play(*readings, facing=0.0):
    feed, wishes = SimpleNamespace(time=0.0, hand=HAND), []
    script = iter([at(), *readings, at(pad=True)])
    for wish in Vive(script.__next__, facing).perform(feed):
        wishes.append(wish)
        feed.time += 0.04
    return wishes[1:]


@pytest.mark.parametrize(
    ("room", "facing", "base"),
    [
        ({"z": -0.1}, 0, [0.1, 0, 0]),
        ({"x": 0.1}, 0, [0, -0.1, 0]),
        ({"y": 0.1}, 0, [0, 0, 0.1]),
        ({"z": -0.1}, np.pi, [-0.1, 0, 0]),
    ],
)
def test_the_hand_moves_as_the_controller_does(room, facing, base):
    *_, wish = play(at(grip=True), at(**room, grip=True), facing=facing)
    assert wish.pose.position - HAND.position == pytest.approx(base)


def test_a_turn_about_the_vertical_is_one_of_the_hand():
    *_, wish = play(at(grip=True), at(yaw=0.5, grip=True))
    assert (wish.pose.rotation * HAND.rotation.inv()).as_rotvec() == pytest.approx([0, 0, 0.5])


def test_the_clutch_lets_the_controller_go_back_without_the_hand():
    wishes = play(at(y=0.1), at(y=0.2, grip=True), at(y=0.25, grip=True))
    assert wishes[0].pose is None
    assert wishes[2].pose.position - HAND.position == pytest.approx([0, 0, 0.05])


@pytest.mark.parametrize(
    "fault", [Reading(None, grip=True), Reading(None, answered=False), at(x=0.5, grip=True)]
)
def test_lost_or_jumping_tracking_stops_the_hand_until_a_new_squeeze(fault):
    held = at(grip=True)
    wishes = play(held, held, fault, held, held, at(), held, held)
    assert [wish.pose is not None for wish in wishes] == [0, 1, 0, 0, 0, 0, 0, 1]


def test_a_held_button_counts_once():
    wishes = play(at(trigger=True), at(trigger=True, menu=True), at(menu=True))
    assert [(wish.toggle_gripper, wish.mark) for wish in wishes] == [(1, 0), (0, 1), (0, 0)]


def test_a_dropout_does_not_work_the_gripper():
    wishes = play(at(trigger=True), Reading(None, answered=False), at(trigger=True))
    assert [wish.toggle_gripper for wish in wishes] == [1, 0, 0]


def test_openvrs_own_structures_are_read():
    state, tracked = openvr.VRControllerState_t(), openvr.TrackedDevicePose_t()
    state.ulButtonPressed = 1 << openvr.k_EButton_Grip | 1 << openvr.k_EButton_SteamVR_Trigger
    for row, values in enumerate([(0, 0, 1, 0.5), (0, 1, 0, 1.25), (-1, 0, 0, -2)]):
        tracked.mDeviceToAbsoluteTracking.m[row][:] = values
    tracked.bPoseIsValid, tracked.eTrackingResult = True, openvr.TrackingResult_Running_OK
    reading = to_reading(True, state, tracked)
    assert (reading.grip, reading.trigger, reading.menu, reading.pad) == (True, True, False, False)
    assert reading.pose.position.tolist() == [0.5, 1.25, -2]
    assert reading.pose.rotation.as_rotvec() == pytest.approx([0, np.pi / 2, 0])
    tracked.eTrackingResult = openvr.TrackingResult_Running_OutOfRange
    assert to_reading(True, state, tracked).pose is None


def test_keys_jog_and_a_held_one_does_not_run_ahead():
    assert jogged(HAND, HAND, "wwdR?").position - HAND.position == pytest.approx(
        [0.02, -0.01, 0.002]
    )
    assert jogged(HAND, HAND, "f" * 100).distance_to(HAND) < 0.041
    assert np.degrees(jogged(HAND, HAND, "q").angle_to(HAND)) == pytest.approx(5)
