import json
from pathlib import Path

import pytest

from lmm3dp import cli
from lmm3dp.paths import SCENARIOS
from lmm3dp_learning.network import JointNetwork
from lmm3dp_learning.recipe import Recipe
from lmm3dp_perception.weights import POLICY_FILE, Weights
from lmm3dp_policy.config import PolicyConfig

# The one that the first release shipped. It must always run, so it is never trained anew.
VERSION_1 = Path(__file__).parent / "checkpoint_v1"
WASHING = SCENARIOS / "long-horizon" / "wash_pineapple.yaml"
BASE = {"steps": 1, "batch_size": 1, "learning_rate": 1, "field": {"patch_share": 0.45}}


def test_it_trains_on_in_its_own_shape_and_is_saved_with_its_recipe(tmp_path):
    old = Weights(VERSION_1 / POLICY_FILE)
    recipe = Recipe(**BASE, policy={"decline": {"empty_hand": 0.5}}).continuing(old)
    assert (recipe.policy.rotation, recipe.field.prefer_near) == ("euler", False)

    network = JointNetwork(recipe)
    network.load(old)
    network.save(tmp_path)
    new = Weights(tmp_path / POLICY_FILE)
    assert new.digest == old.digest
    assert new.config("recipe", Recipe) == recipe
    assert new.config("policy", PolicyConfig).decline.empty_hand == 0.5


def test_a_recipe_that_names_the_new_rotation_keeps_it():
    recipe = Recipe(**BASE, policy={"rotation": "axes"})
    assert recipe.continuing(Weights(VERSION_1 / POLICY_FILE)).policy.rotation == "axes"


@pytest.mark.slow
def test_its_policy_and_scene_reader_still_wash_the_pineapple(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    scores = tmp_path / "scores.json"
    words = ["--trials", "1", "--planner", "offline", "--checkpoint", str(VERSION_1)]
    assert cli.main(["eval", str(WASHING), *words, "--json", str(scores)]) == 0
    scored = json.loads(scores.read_text())
    assert (scored["checkpoint"], scored["scenarios"][0]["successes"]) == ("aec98beb96ee06e6", 1)
