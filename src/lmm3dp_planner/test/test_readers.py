"""Which scene reader serves a kitchen, and the untrained one with SigLIP on the rendered lab."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from lmm3dp.paths import SETTINGS, SHIPPED_CHECKPOINT
from lmm3dp_core.kitchen_folder import kitchen_folder
from lmm3dp_core.kitchen_settings import simulated_settings
from lmm3dp_planner.offline.readers import has_trained_reader, load_scene_reader
from lmm3dp_sim.judge import true_scene
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

LAB = Path(__file__).parents[3] / "examples" / "lab"


def test_a_trained_reader_serves_only_the_kitchens_that_it_knows(home):
    shutil.copytree(kitchen_folder("first"), home / "copy")
    (home / "things.yaml").write_text("version: 1\nthings: {duck: {kinds: object}}")
    kitchens = ["", "first", "second", home / "copy", LAB, home]
    served = [has_trained_reader(SHIPPED_CHECKPOINT, str(each)) for each in kitchens]
    assert served == [True] * 4 + [False] * 2
    assert not has_trained_reader(home, "first")


@pytest.mark.parametrize(
    ("objects", "fixtures"),
    [
        ({"mug": "microwave", "box": "shelf"}, {"microwave": "open"}),
        ({"box": "counter"}, {"drawer": "open"}),
    ],
)
def test_the_lab_is_read_as_the_judge_sees_it(objects, fixtures):
    settings = simulated_settings(SETTINGS, None, LAB, None)
    scenario = Scenario(kitchen=str(LAB), objects=objects, fixtures=fixtures)
    reader = load_scene_reader(SHIPPED_CHECKPOINT, settings, str(LAB))
    with closing(World(settings, scenario, 0)) as world:
        assert reader.read(world.observe()) == true_scene(world.true_state)
