"""A checkpoint refuses what it was not trained on, and nothing that it was."""

import json
import shutil
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from lmm3dp.paths import CONFIG, SETTINGS, SHIPPED_CHECKPOINT
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.files import read_yaml
from lmm3dp_core.kitchen_folder import kitchen_folder
from lmm3dp_core.kitchen_settings import simulated_settings
from lmm3dp_core.repertoire import load_repertoire
from lmm3dp_core.specialists import Specialty, specialists_of
from lmm3dp_core.wordings import reword
from lmm3dp_learning.demonstration import INDEX_FILE
from lmm3dp_perception.pipeline import FieldBuilder
from lmm3dp_planner.library import load_library
from lmm3dp_policy.policy import Policy
from lmm3dp_policy.skill_loop import SkillLoop
from lmm3dp_sim.scenario import Scenario, load_scenarios
from lmm3dp_sim.tasks import demonstrated_tasks
from lmm3dp_sim.world import World
from symbolic_kitchen import SymbolicKitchen

SHIPPED = load_repertoire(SHIPPED_CHECKPOINT)
LAB = kitchen_folder("lab")
WRONGLY_DONE = [
    "grasp the teddy bear",
    "place it on the shelf",
    "place it next to the red bowl",
    "pour the milk into the red bowl",
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    return tmp_path


class StillCell:
    """Perception, and a mover that only notes what it is asked."""

    def __init__(self, field):
        self.field, self.moves = field, []

    def observe(self, with_features, around=None):
        return self.field

    def move_to_keyframe(self, *goal):
        self.moves.append(goal)

    go_home = move_to_keyframe


def test_the_policy_refuses_before_any_motion():
    settings = simulated_settings(SETTINGS, None, kitchen_folder("first"), None)
    objects = {"duck": "gripper", "milk": "counter", "red_bowl": "counter"}
    with closing(World(settings, Scenario(objects=objects), 0)) as world:
        cell = StillCell(FieldBuilder(SHIPPED_CHECKPOINT, settings).build(world.observe()))
    loop = SkillLoop(settings, cell, Policy(SHIPPED_CHECKPOINT, settings.robot), cell)
    for instruction in WRONGLY_DONE:
        with pytest.raises(Lmm3dpError, match=f"SKILL_MISSING.* teach .*--say '{instruction}'"):
            loop.run(instruction, Event())
    assert not cell.moves


@pytest.mark.parametrize(
    "instruction",
    [
        "turn on the stove",
        "open the sink",
        "place it on the red bowl",
        "place it in the duck",
        "grasp the green bowl",
        "do not grasp the duck",
        "grasp the duck and the milk",
        "put the milk in the sink",
    ],
)
def test_known_words_in_a_new_sense_are_refused(instruction):
    with pytest.raises(Lmm3dpError, match="The nearest that it knows"):
        SHIPPED.require(instruction)


@pytest.mark.parametrize(
    ("checkpoint", "kitchens"),
    [(SHIPPED_CHECKPOINT, ["first", "second"]), (LAB / "checkpoint", ["lab"])],
)
def test_it_knows_what_the_demonstrator_shows_and_the_planners_send(checkpoint, kitchens):
    apart = {text for each in specialists_of(checkpoint) for text in Specialty.of(each).sentences}
    known = set(load_repertoire(checkpoint).sentences) - apart
    assert known == {task.instruction for each in kitchens for task in demonstrated_tasks(each)}
    assert known >= {step for each in kitchens for step in load_library(kitchen=each).steps}


def test_the_recipes_rewordings_and_the_suites_run():
    rewordings = read_yaml(CONFIG / "train" / "default.yaml")["rewordings"]
    trained = [each for sentence in SHIPPED.sentences for each in reword(sentence, rewordings)]
    files = (CONFIG / "scenarios").rglob("*.yaml")
    files = (file for file in files if file.stem not in ("push", "stir"))  # to be taught
    scored = [each.instruction for file in files for each in load_scenarios(file) if each.skill]
    for instruction in [*trained, *scored, "Grasp the yellow duck, please."]:
        SHIPPED.require(instruction)
    SHIPPED.require("put the milk in the sink", holding=True)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Slide the right drawer open, please.", "open the right drawer"),
        ("switch the water off", "turn off the faucet"),
        ("put the milk in the sink", "place it in the sink"),
        ("grasp the bowl", "grasp the bowl"),
        ("grasp the teddy bear", "grasp the teddy bear"),
    ],
)
def test_a_wording_with_one_meaning_becomes_the_sentence_shown(said, shown):
    assert SHIPPED.as_shown(said) == shown


def test_a_synonym_that_the_network_never_saw_gives_the_same_keyframe():
    settings = simulated_settings(SETTINGS, None, kitchen_folder("first"), None)
    with closing(World(settings, Scenario(objects={"duck": "counter"}), 0)) as world:
        field = FieldBuilder(SHIPPED_CHECKPOINT, settings).build(world.observe())
    policy = Policy(SHIPPED_CHECKPOINT, settings.robot)
    said, shown = (
        policy.decide(words, field, 0)
        for words in ("slide the right drawer open", "open the right drawer")
    )
    assert said.confidence == pytest.approx(shown.confidence)
    assert said.keyframe.pose.distance_to(shown.keyframe.pose) < 1e-6


@pytest.fixture
def taught(home):
    checkpoint = Path(shutil.copytree(SHIPPED_CHECKPOINT, home / "taught"))
    folders = [f"demonstrations/wipe/{number}" for number in range(2)]
    for folder in folders:
        (home / folder).mkdir(parents=True)
        (home / folder / INDEX_FILE).write_text(json.dumps({"instruction": "Wipe the hob"}))
    Lineage(scripted=10, environments=["first"], folders=folders).save(checkpoint / LINEAGE_FILE)
    return checkpoint


def test_a_taught_sentence_is_known_while_any_of_its_demonstrations_is_left(home, taught):
    shutil.rmtree(home / "demonstrations/wipe/0")
    repertoire = load_repertoire(taught)
    repertoire.require("wipe the hob")
    repertoire.require("grasp the duck")
    with pytest.raises(Lmm3dpError, match="not trained on 'wipe the sink'"):
        repertoire.require("wipe the sink")


@pytest.mark.parametrize("loss", ["lineage", "demonstrations", "version 1", "kitchen"])
def test_nothing_is_refused_where_it_cannot_be_known(home, taught, loss):
    if loss == "lineage":
        (taught / LINEAGE_FILE).unlink()
    elif loss == "demonstrations":
        shutil.rmtree(home / "demonstrations")
    elif loss == "version 1":
        replayed = {"format_version": 1, "scripted": 0, "folders": ["demonstrations/wipe/0"]}
        (taught / LINEAGE_FILE).write_text(json.dumps(replayed))
    else:
        Lineage(scripted=10, environments=["first", "libero_goal"]).save(taught / LINEAGE_FILE)
    load_repertoire(taught).require("wipe the sink")


def test_a_plan_is_refused_before_its_first_step(home):
    (home / "kitchens").mkdir()
    (home / "kitchens/more.yaml").write_text("version: 1\nthings: {shelf: {kinds: surface}}")
    loop = SymbolicKitchen(duck="counter").loop(checkpoint=lambda: SHIPPED_CHECKPOINT)
    result = loop.run("Put the duck on the shelf.")
    assert (result.outcome, result.steps) == ("refused", ())
    assert "not trained on 'place it on the shelf'" in result.message
    assert loop.run("Put the duck on the stove.").outcome == "done"
