from contextlib import closing

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.settings import load_settings
from lmm3dp_sim.cameras import MIN_RANGE
from lmm3dp_sim.catalogue import load_kitchen
from lmm3dp_sim.judge import true_scene, unmet
from lmm3dp_sim.layout import set_objects
from lmm3dp_sim.scenario import Arrangement, Disturbance, Expectation, Scenario
from lmm3dp_sim.world import World

CELL = load_settings(SETTINGS)
OBJECTS = load_kitchen("first").object_names()
SPREAD_OUT = Scenario(
    objects={
        "pineapple": "sink",
        "starfruit": "gripper",
        "milk": "left_drawer",
        "duck": "red_bowl",
        "pan": "stove",
        "red_bowl": "blue_bowl",
        "blue_bowl": "counter",
    },
    fixtures={"left_drawer": "open", "right_drawer": "ajar", "faucet": "on", "stove": "off"},
    distractors=2,
)
CROWDED = Scenario(objects=dict.fromkeys(OBJECTS, "counter"), distractors=2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scenario", [SPREAD_OUT, CROWDED], ids=["spread out", "crowded"])
def test_the_settled_scene_is_the_one_asked_for(scenario, seed):
    world = World(CELL, scenario, seed)
    world.step(1)
    scene = true_scene(world.true_state)
    assert scene.objects == scenario.objects
    assert scenario.fixtures.items() <= scene.fixtures.items()


def test_a_scene_that_does_not_settle_as_asked_is_refused():
    with pytest.raises(Lmm3dpError, match=r"no room for \w+ in sink"):
        World(CELL, Scenario(objects=dict.fromkeys(OBJECTS, "sink")), 0)


def test_the_judge_names_what_is_wrong():
    scene = true_scene(World(CELL, SPREAD_OUT, 0).true_state)
    expect = Expectation(
        objects={"pineapple": ["sink", "stove"], "duck": "sink"}, fixtures={"right_drawer": "open"}
    )
    assert unmet(expect, scene) == [
        "duck is red_bowl, expected sink",
        "right_drawer is ajar, expected open",
    ]


@pytest.mark.parametrize("name", ["pan", "red_bowl"])
def test_objects_are_drawn_over_at_least_30_by_40_cm(name):
    world, positions = World(CELL, Scenario(objects={name: "counter"}), 0), []
    for _ in range(300):
        set_objects(world.true_state, {name: "counter"}, np.random.default_rng(len(positions)))
        positions.append(world.true_state.object_pose(name).position[:2])
    assert ConvexHull(positions).volume > 0.95 * 0.3 * 0.4


def test_a_shut_drawer_takes_its_contents_along_and_a_fruit_appears():
    change = Disturbance(
        after_skill=1, objects={"starfruit": "counter"}, fixtures={"left_drawer": "closed"}
    )
    start = Scenario(
        objects={"duck": "left_drawer"}, fixtures={"left_drawer": "open"}, disturbances=(change,)
    )
    world = World(CELL, start, 0)
    assert "starfruit" not in true_scene(world.true_state).objects
    world.disturb(change)
    scene = true_scene(world.true_state)
    assert scene.objects == {"duck": "left_drawer", "starfruit": "counter"}
    assert scene.fixtures["left_drawer"] == "closed"


def test_a_grasp_of_the_wrong_width_fails_and_still_holds():
    world = World(CELL, Scenario(objects={"milk": "gripper"}), 0)
    world.gripper.grasp(0, 0.1, 40, 0.005, 0.005)
    world.step(1)
    assert not world.gripper.moving and not world.gripper.succeeded
    assert world.gripper.width == pytest.approx(0.04, abs=0.002)
    assert true_scene(world.true_state).objects == {"milk": "gripper"}


def test_the_same_seed_gives_the_same_images_and_another_does_not():
    def depth(seed):
        with closing(World(CELL, CROWDED, seed)) as world:
            return world.observe().frames["front"].depth

    assert np.array_equal(depth(3), depth(3))
    assert not np.array_equal(depth(3), depth(4))


def test_depth_is_noisy_and_has_a_minimum_range_and_water_shows():
    def blue_pixels():
        red, _, blue = world.cameras.capture("front").color.astype(int).transpose(2, 0, 1)
        return (blue - red > 100).sum()

    with closing(World(CELL, Scenario(), 0)) as world:
        first, second = (world.cameras.capture("front").depth[220:260, 300:340] for _ in range(2))
        assert 0.004 < np.std(first - second) / 2**0.5 < 0.009
        wrist = world.cameras.capture("wrist").depth
        assert (wrist == 0).any() and wrist[wrist > 0].min() > MIN_RANGE - 0.001
        dry = blue_pixels()
        world.disturb(Arrangement(fixtures={"faucet": "on"}))
        assert blue_pixels() > dry + 2000
