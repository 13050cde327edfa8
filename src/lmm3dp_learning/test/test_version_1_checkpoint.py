from lmm3dp.paths import SHIPPED_CHECKPOINT
from lmm3dp_learning.network import JointNetwork
from lmm3dp_learning.recipe import Recipe
from lmm3dp_perception.weights import POLICY_FILE, Weights
from lmm3dp_policy.config import PolicyConfig

BASE = {"steps": 1, "batch_size": 1, "learning_rate": 1, "field": {"patch_share": 0.45}}


def test_it_trains_on_in_its_own_shape_and_is_saved_with_its_recipe(tmp_path):
    old = Weights(SHIPPED_CHECKPOINT / POLICY_FILE)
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
    assert recipe.continuing(Weights(SHIPPED_CHECKPOINT / POLICY_FILE)).policy.rotation == "axes"
