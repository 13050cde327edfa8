"""Skills with weights of their own: which words reach them, and how they are taught."""

import os
import re
import shutil
from contextlib import closing
from unittest.mock import Mock

import pytest

from chat_server import ChatServer, following, plan
from lmm3dp import cli
from lmm3dp.paths import SHIPPED_CHECKPOINT, checkpoint_folder
from lmm3dp.teaching.collection import Collection
from lmm3dp.teaching.specialising import carry_over
from lmm3dp_core.checkpoints import LINEAGE_FILE, skills_lacked_by
from lmm3dp_core.environment import Draw, Task
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.repertoire import load_repertoire, specialist_for
from lmm3dp_core.specialists import (
    SPECIALISTS_FOLDER,
    SPECIALTY_FILE,
    skill_files_of,
    specialists_of,
)
from lmm3dp_evaluation.simulator import SimulatedKitchen
from lmm3dp_perception.pipeline import FieldBuilders
from lmm3dp_perception.weights import POLICY_FILE, Weights
from lmm3dp_policy.config import PolicyConfig
from lmm3dp_policy.policy import Policies
from lmm3dp_policy.stroke_book import StrokeBook
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World
from stroke_bench import CELL
from symbolic_kitchen import SymbolicKitchen

POUR, WIPE = "pour the beads into the red bowl", "wipe up the spill"
BOTH = "Pour the beads into the red bowl, then wipe up the spill."


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def plain(tmp_path):
    """The shipped checkpoint with no specialist."""
    without = shutil.ignore_patterns(SPECIALISTS_FOLDER)
    return shutil.copytree(SHIPPED_CHECKPOINT, tmp_path / "plain", ignore=without)


def run(instruction, checkpoint=SHIPPED_CHECKPOINT, planner="offline", **state):
    kitchen = SymbolicKitchen(**state)
    loop = kitchen.loop(planner, checkpoint=lambda: checkpoint)
    kitchen.library = loop.library()
    return loop.run(instruction)


def names(checkpoint):
    return [each.name for each in specialists_of(checkpoint)]


def test_only_its_own_words_reach_a_specialist(plain):
    assert specialist_for(SHIPPED_CHECKPOINT, "Please wipe the spill up.").name == "wipe"
    assert specialist_for(SHIPPED_CHECKPOINT, "grasp the duck") is None
    load_repertoire(SHIPPED_CHECKPOINT).require(POUR)
    for checkpoint, words in ((SHIPPED_CHECKPOINT, "wipe the stove"), (plain, WIPE)):
        with pytest.raises(Lmm3dpError, match="SKILL_MISSING"):
            load_repertoire(checkpoint).require(words)


def test_the_offline_planner_uses_the_checkpoints_own_skills():
    assert run(BOTH, red_bowl="counter").steps == (POUR, WIPE)
    assert run("Mop up the spill.", duck="gripper").steps == ("place it on the counter", WIPE)
    without_a_bowl = run(BOTH)
    assert (without_a_bowl.success, without_a_bowl.steps) == (False, ())


@pytest.mark.parametrize(
    ("instruction", "name", "sentence"),
    [
        (BOTH, "pour", POUR),
        ("Could you please stir the red bowl?", "stir", "stir the red bowl"),
        (
            "Open the left drawer and push the plate to the mark.",
            "push",
            "push the plate to the mark",
        ),
    ],
)
def test_an_untaught_motion_is_proposed_with_its_sentence(plain, instruction, name, sentence):
    result = run(instruction, plain, red_bowl="counter")
    assert (result.error_code, result.steps) == (ErrorCode.SKILL_MISSING, ())
    assert f"teach {name} --say '{sentence}'" in result.message
    assert Collection(name).sentence(None) == sentence


@pytest.mark.parametrize("instruction", ["Do not stir the bowl.", "Push the drawer slowly in."])
def test_other_unknown_words_are_no_proposal(instruction):
    assert run(instruction).error_code == ErrorCode.NOT_UNDERSTOOD


def test_the_model_is_told_of_them_and_may_propose_more(monkeypatch):
    with ChatServer(following(POUR, WIPE)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert run(BOTH, planner="lmm", red_bowl="counter").steps == (POUR, WIPE)
        assert f'- "{WIPE}"' in server.requests[0].text
        skill = {"name": "stir", "purpose": "It stirs."}
        server.answer = lambda _: plan(status="needs_skill", skill=skill)
        assert "teach stir --say 'stir the soup'" in run("Stir the soup.", planner="lmm").message


def test_a_users_own_skill_takes_the_place_of_a_shipped_one(home, tmp_path):
    (home / "skills").mkdir(parents=True)
    (home / "skills" / "wipe.yaml").write_text(
        "{version: 1, name: wipe, description: Mine., forms: [{sentence: wipe the hob}]}"
    )
    library = SymbolicKitchen().loop(checkpoint=lambda: SHIPPED_CHECKPOINT).library()
    assert {"wipe the hob", WIPE, POUR} & library.steps.keys() == {"wipe the hob", POUR}
    carry_over(SHIPPED_CHECKPOINT, tmp_path / "by_name", "wipe", ["wipe the hob"], True)
    carry_over(SHIPPED_CHECKPOINT, tmp_path / "by_words", "tip", [POUR], True)
    assert (names(tmp_path / "by_name"), names(tmp_path / "by_words")) == (["pour"], ["wipe"])


def test_a_damaged_specialist_is_named(plain, capsys):
    (folder := plain / SPECIALISTS_FOLDER / "wipe").mkdir(parents=True)
    (folder / SPECIALTY_FILE).write_text('{"format_version": 1, "sentences": []}')
    with pytest.raises(Lmm3dpError, match=r"BAD_CHECKPOINT.*shown\.json.*move .*wipe away"):
        load_repertoire(plain)
    assert cli.main(["checkpoints", "use", str(plain)])
    assert "wipe/policy.safetensors is missing" in capsys.readouterr().err


@pytest.fixture
def doctor(monkeypatch):
    """Without the checks of a graph."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("lmm3dp.commands.doctor._checks_of_the_graph", lambda _: ())
    return lambda *arguments: cli.main(["doctor", *arguments])


def test_doctor_tells_the_model_of_them_and_loads_their_weights(
    doctor, tmp_path, monkeypatch, capsys
):
    checkpoint = shutil.copytree(SHIPPED_CHECKPOINT, tmp_path / "copy")
    (checkpoint / SPECIALISTS_FOLDER / "pour" / POLICY_FILE).write_bytes(b"cut")
    with ChatServer(following(WIPE)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert doctor(f"checkpoint:={checkpoint}")
    assert f'- "{WIPE}"' in server.requests[0].text
    assert re.search(r"FAIL  checkpoint.*pour/policy\.safetensors", capsys.readouterr().out)


def test_a_lesson_may_forbid_one(capsys):
    assert not cli.main(["memory", "add", "Never wipe up the spill.", "--planner", "offline"])
    assert not cli.main(["memory"])
    assert "cannot use it" not in capsys.readouterr().out


def test_a_plan_with_their_steps_is_judged_by_its_effects():
    scenario = Scenario(
        objects={"duck": "counter"}, plan_only=True, expect={"objects": {"duck": "sink"}}
    )
    kitchen, files = SimulatedKitchen("first"), skill_files_of(SHIPPED_CHECKPOINT)
    task = Task(kitchen, "", scenario, skill=False, plan_only=True, skill_files=files)
    with closing(kitchen.reset(CELL, task, Draw(0, "", 0), "builtin")) as episode:
        assert not episode.verdict((WIPE, "grasp the duck", "place it in the sink")).problems
        assert "gripper" in episode.verdict(("grasp the duck", WIPE)).problems[0]


@pytest.mark.parametrize(
    ("sentence", "tool", "goal"),
    [(WIPE, "sponge", {"wipe": True}), (POUR, "cup", {"pour": "red_bowl"})],
)
def test_a_tool_is_not_taken_up_with_nothing_to_use_it_on(sentence, tool, goal):
    fields = FieldBuilders(SHIPPED_CHECKPOINT, CELL)
    policy = Policies(SHIPPED_CHECKPOINT, CELL.robot)

    def first_decision(objects, chores):
        scene = Scenario(objects=dict.fromkeys(objects, "counter"), expect={"chores": chores})
        with closing(World(CELL, scene, 5)) as world:
            field = fields.build(world.observe(), True, instruction=sentence)
        return policy.decide(sentence, field, 0)

    assert first_decision([tool, "red_bowl"], goal).confidence > 0.5
    with pytest.raises(Lmm3dpError, match=r"OBJECT_MISSING.*keyframe 3"):
        first_decision([tool, "duck"], {})


def test_a_look_for_the_cloud_alone_needs_no_specialist(plain, monkeypatch):
    monkeypatch.setattr("lmm3dp_perception.pipeline.FieldBuilder", Mock())
    (folder := plain / SPECIALISTS_FOLDER / "wipe").mkdir(parents=True)
    (folder / SPECIALTY_FILE).write_text("cut")
    builders = FieldBuilders(plain, CELL)
    builders.build(Mock(), with_features=False, instruction=WIPE)
    with pytest.raises(Lmm3dpError, match="BAD_CHECKPOINT"):
        builders.build(Mock(), with_features=True, instruction=WIPE)


@pytest.mark.parametrize("file", ["general/policy.safetensors", "skills/wipe/skill.yaml"])
def test_a_checkpoint_with_a_damaged_part_is_not_made_current(file, tmp_path, capsys):
    folder = shutil.copytree(SHIPPED_CHECKPOINT, tmp_path / "mine")
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text("damaged")
    assert cli.main(["checkpoints", "use", str(folder)])
    assert file in capsys.readouterr().err


@pytest.mark.slow
def test_a_stroke_is_taught_apart_and_only_if_its_held_out_take_is_met(monkeypatch, capsys):
    monkeypatch.setattr("lmm3dp.teaching.held_out._EVERY", 2)
    teach = ["teach", "push", "--scripted", "--demos", "2", "--steps", "1", "--yes"]
    assert cli.main(teach)
    assert "held-out keyframes of 'push the plate to the mark'" in capsys.readouterr().err
    assert checkpoint_folder() == SHIPPED_CHECKPOINT

    monkeypatch.setattr("lmm3dp_learning.fit._FEWEST_ON_COURSE", 0)
    assert not cli.main(teach)
    taught = checkpoint_folder()
    assert names(taught) == ["pour", "push", "wipe"]
    assert (taught / POLICY_FILE).read_bytes() == (SHIPPED_CHECKPOINT / POLICY_FILE).read_bytes()
    assert (taught / LINEAGE_FILE).exists() and not skills_lacked_by(taught)
    assert StrokeBook.of(taught / SPECIALISTS_FOLDER / "push").strokes[0].keyframe == 2
    weights = Weights(taught / SPECIALISTS_FOLDER / "push" / POLICY_FILE)
    assert weights.config("policy", PolicyConfig).from_first_look == (2,)
    assert run("Push the plate to the mark.", taught).steps == ("push the plate to the mark",)
    assert cli.main(["teach", "push", "--more"])
    assert "no new demonstration" in capsys.readouterr().err
