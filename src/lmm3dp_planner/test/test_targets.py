import pytest

from lmm3dp_core.scene import Sighting
from lmm3dp_planner.library import load_library
from lmm3dp_planner.targets import step_on

SEEN = {"duck": "counter", "left_drawer": "open", "right_drawer": "closed", "sink": "", "": ""}


@pytest.mark.parametrize(
    ("name", "changes", "step"),
    [
        ("duck", {}, "grasp the duck"),
        ("left_drawer", {}, "close the left drawer"),
        ("right_drawer", {}, "open the right drawer"),
        ("sink", {}, ""),
        ("sink", {"duck": "gripper"}, "place it in the sink"),
        ("", {}, ""),
    ],
)
def test_a_found_thing_suggests_a_step_that_can_run(name, changes, step):
    sightings = [Sighting(*each, (0, 0, 0), (0, 0, 0), {}) for each in (SEEN | changes).items()]
    assert step_on(name, sightings, load_library()) == step
