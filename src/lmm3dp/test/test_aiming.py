"""From a click in a camera's image to keyframes that do the job, in the simulator."""

from contextlib import closing
from threading import Event

import numpy as np
import pytest

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_core.settings import load_settings
from lmm3dp_evaluation.wiring import direct_executor
from lmm3dp_learning.teleop.aiming import Tool, keyframes_at, point_in
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_sim.judge import true_scene
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

CELL = load_settings(SETTINGS)
ROBOT = RobotModel(CELL.robot)


def world_with(name, seed=0):
    return closing(World(CELL, Scenario(objects={name: COUNTER}), seed))


def click(world, tool, at):
    """In the front camera's image, where that shows the place `at`."""
    seen = world.observe()
    frame, cloud = seen.frames["front"], build_cloud(seen, CELL.workspace, ROBOT).points
    x, y, depth = frame.intrinsics @ frame.pose.inverse().apply(at)
    point = point_in(frame, *(np.array([x, y]) / depth / frame.depth.shape[::-1]))
    hand, executor = ROBOT.tcp_pose(seen.robot.joints), direct_executor(CELL, world, "builtin")
    for keyframe in keyframes_at(point, tool, True, cloud, hand, seen.robot):
        executor.move_to_keyframe(keyframe, cloud, Event())
    world.step(0.5)
    return true_scene(world.true_state)


def middle_of(world, name):
    return world.true_state.object_pose(name).position + [0, 0, 0.025]


@pytest.mark.parametrize("name", ["duck", "pineapple", "starfruit", "milk"])
def test_one_click_grasps_a_thing(name):
    with world_with(name, seed=len(name)) as world:
        assert click(world, Tool.GRASP, middle_of(world, name)).objects[name] == GRIPPER


def test_a_second_click_puts_it_down():
    with world_with("duck") as world:
        with pytest.raises(Lmm3dpError, match="Nothing is held"):
            click(world, Tool.RELEASE, [0.15, -0.39, 0.02])
        click(world, Tool.GRASP, middle_of(world, "duck"))
        assert click(world, Tool.RELEASE, [0.15, -0.39, 0.02]).objects["duck"] == "stove"


def test_one_click_presses_a_button():
    with world_with("duck") as world:
        button = world.true_state.part_pose("stove").position + [0, 0, 0.005]
        assert click(world, Tool.PRESS, button).fixtures["stove"] == "on"
        assert not world.arm.reflex


def test_a_click_on_the_arm_is_refused():
    with world_with("duck") as world, pytest.raises(Lmm3dpError, match="the arm itself"):
        click(world, Tool.GO, [0, 0, 0.3])
