"""A kitchen's folder, through the graph's description and the commands."""

import shutil

import pytest

from lmm3dp import cli, graph
from lmm3dp.demo_plan import plan_demo
from lmm3dp.launch_arguments import settings_of
from lmm3dp.paths import SCENARIOS, SETTINGS, SHIPPED_CHECKPOINT, checkpoint_folder
from lmm3dp.training_inputs import kitchen_recipe
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.kitchen_folder import kitchen_folder
from lmm3dp_core.settings import load_settings
from lmm3dp_evaluation.environments import open_environment
from lmm3dp_evaluation.suites import load_cells

THINGS = """version: 1
things:
  mug: {kinds: [object], nouns: [mug]}
  counter: {kinds: [surface], nouns: [counter]}
"""
SCENE = """version: 1
cameras: {wrist: {}, Far-Left: {position: [1, 1, 1], look_at: [0.5, 0, 0]}}
counter: {low: [0.4, -0.2], high: [0.7, 0.2]}
objects: {mug: ../scans/model.xml}
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def bench(tmp_path):
    folder = tmp_path / "bench"
    folder.mkdir()
    (folder / "things.yaml").write_text(THINGS)
    (folder / "scene.yaml").write_text(SCENE)
    (folder / "settings.yaml").write_text("{max_keyframes: 20, motion: {grasp_force: 25}}")
    return folder


def test_a_scenarios_kitchen_and_its_cameras_reach_every_node(bench):
    (bench / "scenarios").mkdir()
    (bench / "scenarios" / "two.yaml").write_text("kitchen: Second\n---\nkitchen: ..")
    for seed, kitchen, cameras in (("0", "second", "front,wrist"), ("1", bench, "far_left,wrist")):
        given = {"scenario": "bench/scenarios/two.yaml", "seed": seed, "rviz": "false"}
        told = [node.parameters for node in graph.nodes(graph.resolve(given))]
        assert {(each["kitchen"], each["cameras"]) for each in told} == {(str(kitchen), cameras)}


def test_its_settings_come_after_the_profile_and_before_the_users(bench, tmp_path):
    (tmp_path / "mine.yaml").write_text("max_keyframes: 30")
    given = {"robot": "franka", "kitchen": "bench", "config": "mine.yaml"}
    real = settings_of(graph.resolve(given))
    assert (real.motion.speed_scale, real.motion.grasp_force, real.max_keyframes) == (0.2, 25, 30)
    assert list(real.cameras) == ["front", "wrist"]  # the scene's are the simulator's alone


def test_a_settings_file_may_choose_among_the_scenes_cameras(bench, tmp_path):
    (tmp_path / "mine.yaml").write_text("cameras: {far_left: {namespace: /mine, rate: 2}}")
    cameras = settings_of(graph.resolve({"kitchen": "bench", "config": "mine.yaml"})).cameras
    assert [camera.namespace for camera in cameras.values()] == ["/mine"]


def test_its_recipe_changes_single_keys_at_any_depth(bench):
    (bench / "recipe.yaml").write_text("{steps: 7, field: {points: 512}, rewordings: {}}")
    recipe, default = kitchen_recipe(bench), kitchen_recipe(None)
    assert recipe["field"] == default["field"] | {"points": "512"}
    assert (recipe["steps"], recipe["rewordings"]) == ("7", {})
    (bench / "recipe.yaml").write_text("field: {pionts: 512}")
    with pytest.raises(Lmm3dpError, match=r"bench/recipe.yaml.*pionts"):
        kitchen_recipe(bench)


def test_its_checkpoint_and_its_history_are_its_own(bench, tmp_path, capsys):
    own, later = bench / "checkpoint", shutil.copytree(SHIPPED_CHECKPOINT, tmp_path / "later")
    (own / "training").mkdir(parents=True)
    assert checkpoint_folder(None, bench) == SHIPPED_CHECKPOINT
    shutil.copytree(SHIPPED_CHECKPOINT, own, dirs_exist_ok=True)
    assert (checkpoint_folder(None, bench), checkpoint_folder(later, bench)) == (own, later)

    assert cli.main(["checkpoints", "use", "later", "--kitchen", "bench"]) == 0
    assert (checkpoint_folder(None, bench), checkpoint_folder()) == (later, SHIPPED_CHECKPOINT)
    assert cli.main(["train", "--kitchen", "bench", "--out", str(own)]) == 1
    assert "one to go back to" in capsys.readouterr().err
    assert cli.main(["checkpoints", "back"]) == 1
    assert cli.main(["checkpoints", "back", "--kitchen", "bench"]) == 0
    assert checkpoint_folder(None, bench) == own


@pytest.mark.parametrize(
    ("kitchen", "checkpoint"), [("bench", "bench/checkpoint"), ("benches/one", "checkpoints/a")]
)
def test_a_lineage_finds_its_kitchen_after_a_move(kitchen, checkpoint, home, monkeypatch):
    lineage = Lineage(scripted=1, environments=(str(home / kitchen), "first", "/opt/bench"))
    lineage.save(home / checkpoint / LINEAGE_FILE)
    moved = home.rename(home.with_name("moved"))
    if kitchen != "bench":  # which holds its checkpoint, and so may go anywhere
        monkeypatch.setenv("LMM3DP_HOME", str(moved))
    found = Lineage.load(moved / checkpoint / LINEAGE_FILE).environments
    assert found == (str(moved / kitchen), "first", "/opt/bench")


def test_an_edit_of_the_scene_or_the_settings_calls_for_new_demonstrations(bench):
    settings = load_settings(SETTINGS)

    def key(settings=settings):
        return open_environment("bench").demonstrations_key(settings)

    (bench / "../scans/meshes").mkdir(parents=True)
    keys = [key(), key(settings.with_cameras(["front"]))]
    for name, more in {
        "scene.yaml": "shadows: true",
        "scene.xml": "<mujoco/>",
        "../scans/model.xml": '<compiler meshdir="meshes"/><mesh file="my mug.obj"/>',
        "../scans/meshes/my mug.obj": "mtllib glaze.mtl\r\n",
        "../scans/meshes/glaze.mtl": "Kd 1 0 0",
    }.items():
        with (bench / name).open("a") as file:
            file.write(more)
        keys.append(key())
    assert len(set(keys)) == len(keys)
    shutil.copytree(SHIPPED_CHECKPOINT, bench / "checkpoint")
    (bench / "recipe.yaml").write_text("steps: 5")
    assert key() == keys[-1]


def test_its_suite_is_found_by_name_and_by_folder():
    cells = load_cells("Lab", SCENARIOS)
    assert cells == load_cells(str(kitchen_folder("lab")), SCENARIOS)
    assert {cell.suite for cell in cells} == {"lab"}
    assert {task.environment.name for cell in cells for task in cell.tasks} == {"lab"}


def test_a_demo_is_judged_by_the_kitchens_own_scenario(bench):
    with pytest.raises(Lmm3dpError, match="Give an instruction"):
        plan_demo(None, None, 0, str(bench))
    (bench / "scenarios" / "whole").mkdir(parents=True)
    (bench / "scenarios" / "whole" / "lift.YML").write_text(
        "{instruction: Lift the mug., kitchen: ../.., expect: {objects: {mug: gripper}}}"
    )
    for instruction in (None, "lift the mug"):
        assert plan_demo(instruction, None, 0, str(bench)).expect.objects == {"mug": "gripper"}
    assert plan_demo("Wash the pineapple.", None, 0, str(bench)).expect is None


def test_skills_are_listed_for_a_kitchens_own_things(bench, capsys):
    assert cli.main(["skills", "--steps", "--kitchen", "bench"]) == 0
    said = capsys.readouterr().out
    assert ("grasp the mug" in said, "duck" in said) == (True, False)
