"""The scene reader that needs no training: its geometry, on a bench unlike any shipped one."""

import numpy as np
import pytest

from box_bench import Block, ColorEncoder, at, chest, cupboard, lump, photograph, tub
from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_core.settings import load_settings
from lmm3dp_perception.finding.finder import LikenessFinder
from lmm3dp_perception.finding.survey import Surveyor
from lmm3dp_planner.offline.sight import UntrainedReader

CELL = load_settings(SETTINGS)
THINGS = """\
version: 1
things:
  die: {kinds: object, adjectives: red}
  cupboard: {kinds: [container, door], states: [closed, open], adjectives: blue}
  till: {kinds: [container, door], states: [closed, open], adjectives: green}
  tray: {kinds: container, adjectives: yellow}
"""
FRONT, BEHIND = (1.3, 0.3, 0.7), (-0.4, 0.5, 0.7)
SPOT = at(0.42, 0.35, degrees=12)


@pytest.fixture
def encoder():
    return ColorEncoder()


@pytest.fixture
def reader(home, encoder):
    (home / "things.yaml").write_text(THINGS)
    return UntrainedReader(Surveyor(LikenessFinder(encoder), CELL), str(home))


def look(blocks, position=FRONT, seed=0, **more):
    robot = CELL.robot.state(np.array(CELL.robot.home), 0.08)
    return Observation({"corner": photograph(blocks, position, seed), **more}, robot)


@pytest.mark.parametrize("hinge", [1, -1])
@pytest.mark.parametrize(
    ("degrees", "state"),
    [(0, "closed"), (7, "ajar"), (13, "ajar"), (50, "ajar"), (85, "open"), (115, "open")],
)
def test_a_hinged_door(reader, hinge, degrees, state):
    scene = reader.read(look(cupboard(SPOT, "blue", degrees, hinge)))
    assert scene.fixtures == {"cupboard": state, "till": "unseen", "tray": "unseen"}


@pytest.mark.parametrize(
    ("pulled", "state"), [(0, "closed"), (0.018, "ajar"), (0.06, "ajar"), (0.14, "open")]
)
def test_a_drawer(reader, pulled, state):
    assert reader.read(look(chest(SPOT, "green", pulled))).fixtures["till"] == state


def test_a_door_that_faces_away_is_not_taken_for_closed(reader):
    assert reader.read(look(cupboard(SPOT, "blue", 7), BEHIND)).fixtures["cupboard"] == "untold"


@pytest.mark.parametrize(
    ("furniture", "offset", "place"),
    [
        (cupboard(SPOT, "blue", 90), at(-0.06, 0, 0.018), "cupboard"),
        (cupboard(SPOT, "blue", 90), at(0.12, -0.04), "counter"),
        (cupboard(SPOT, "blue", 0), at(-0.1, 0, 0.28), "elsewhere"),
        (chest(SPOT, "green", 0.15), at(0.06, 0, 0.035), "till"),
        (tub(SPOT, "yellow"), at(-0.1, 0, 0.018), "tray"),
        (cupboard(SPOT, "purple", 90), at(-0.06, 0, 0.018), "elsewhere"),
    ],
)
def test_where_an_object_is(reader, furniture, offset, place):
    assert reader.read(look(furniture + lump(SPOT @ offset, "red"))).objects == {"die": place}


@pytest.mark.parametrize("blocks", [[], lump(SPOT, "purple")])
def test_an_absent_object_is_absent(reader, blocks):
    assert reader.read(look(blocks)).objects == {}


def test_one_among_forty(reader):
    spots = [at(0.35 + 0.11 * x, -0.1 + 0.1 * y) for x in range(5) for y in range(8)]
    blocks = [Block(spot, (0, 0, 0), (0.04, 0.04, 0.04), "purple") for spot in spots]
    blocks[19].color = "red"
    assert reader.read(look(blocks)).objects == {"die": "counter"}


def test_only_what_has_changed_is_named_again(reader, encoder):
    die = lump(at(0.6, 0.05), "red")
    reader.read(look(cupboard(SPOT, "blue", 0) + die))
    assert encoder.pictures == 2
    reader.read(look(cupboard(SPOT, "blue", 0) + die, seed=1))
    assert encoder.pictures == 2
    swapped = reader.read(look(cupboard(SPOT, "blue", 0) + lump(at(0.6, 0.05), "purple")))
    assert (swapped.objects, encoder.pictures) == ({}, 3)


def test_one_blind_camera_does_no_harm_but_all_are_an_error(reader):
    seen = look(lump(SPOT, "red"))
    frame = seen.frames["corner"]
    blind = CameraFrame(frame.color, np.zeros_like(frame.depth), frame.intrinsics, frame.pose)
    assert reader.read(look(lump(SPOT, "red"), blind=blind)).objects == {"die": "counter"}
    with pytest.raises(Lmm3dpError, match="EMPTY_CLOUD"):
        reader.read(Observation({"blind": blind}, seen.robot))


def test_things_are_sighted_where_they_are_named_or_not(reader):
    inside = lump(SPOT @ at(0.06, 0, 0.035), "purple")
    scene = reader.read(look(chest(SPOT, "green", 0.15) + inside + lump(at(0.6, 0.05), "red")))
    found = {each.name: each for each in scene.sightings}
    assert {name: each.place for name, each in found.items()} == {
        "die": "counter",
        "till": "open",
        "": "till",
    }
    assert found["die"].centre == pytest.approx((0.6, 0.05, 0.035), abs=0.015)
    assert scene.cluttered() == {"till"}
