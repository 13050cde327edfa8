"""The physics checks leave the simulator's and RLBench's takes alone, and notice a spoilt one."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp.launch_arguments import resolve, settings_of
from lmm3dp_core.geometry import Pose
from lmm3dp_evaluation.environments import open_environment
from lmm3dp_evaluation.scripted import show_task
from lmm3dp_learning.physics import Inspection
from lmm3dp_learning.rlbench import EPISODE_FILE, read_episode
from outside_data import SAMPLES

CELL = settings_of(resolve({}))
EPISODES = sorted((SAMPLES / "rlbench").rglob(EPISODE_FILE))


@pytest.fixture(scope="module")
def grasp():
    return show_task(open_environment("first"), CELL, "grasp the duck", 0)


def with_frames(take, change):
    """`change` makes each step's frames of its old ones."""
    steps = (
        replace(step, observation=replace(step.observation, frames=change(step.observation.frames)))
        for step in take.steps
    )
    return replace(take, steps=tuple(steps))


def misplaced(take, **errors):
    def change(frames):
        return frames | {n: replace(frames[n], pose=frames[n].pose @ errors[n]) for n in errors}

    return with_frames(take, change)


def only(take, name):
    return with_frames(take, lambda frames: {name: frames[name]})


def said(take):
    return " ".join(each.text for each in Inspection(take, CELL.robot).findings)


def test_a_good_take_passes_with_either_camera_or_both(grasp):
    assert [said(each) for each in (grasp, only(grasp, "front"), only(grasp, "wrist"))] == [""] * 3
    assert Inspection(grasp, CELL.robot).confirmed == {"front", "wrist"}


def test_a_swinging_door_and_a_good_calibrations_error_are_never_refused():
    take, rng = (
        show_task(open_environment("second"), CELL, "open the left cabinet", 0),
        np.random.default_rng(0),
    )
    assert said(take) == ""
    for directions in rng.normal(size=(4, 2, 2, 3)):
        units = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
        front, wrist = (
            Pose(0.005 * shift, Rotation.from_rotvec(0.5 * turn, degrees=True))
            for shift, turn in units
        )
        assert not Inspection(misplaced(take, front=front, wrist=wrist), CELL.robot).refusal


def test_clouds_that_are_far_apart_are_refused(grasp):
    spoilt = misplaced(grasp, front=Pose.from_xyzw([0, 0, -0.12]))
    assert "front and wrist cameras disagree" in Inspection(spoilt, CELL.robot).refusal


def test_a_sideways_error_shows_on_the_arm(grasp):
    assert "the arm is not where" in said(
        misplaced(only(grasp, "front"), front=Pose.from_xyzw([0.04, 0, 0]))
    )


def test_a_sideways_error_shows_on_the_things_on_the_table(grasp):
    assert "parts of the clouds" in said(misplaced(grasp, wrist=Pose.from_xyzw([0, 0.08, 0])))


def test_a_wrong_depth_unit_makes_the_still_scene_shift(grasp):
    def stretched(frames):
        return {"wrist": replace(frames["wrist"], depth=1.3 * frames["wrist"].depth)}

    assert "the still scene shifts" in said(with_frames(grasp, stretched))


@pytest.mark.skipif(not EPISODES, reason="the RLBench samples are not here")
def test_rlbenchs_samples_pass():
    takes = (read_episode(file.parent, ["front", "wrist"], None, CELL.robot) for file in EPISODES)
    assert {said(take) for take in takes} == {""}
