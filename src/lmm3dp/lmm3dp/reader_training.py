"""Renders labelled scenes, and makes a checkpoint's scene reader from them."""

from contextlib import closing
from functools import cache, partial
from pathlib import Path

import numpy as np

from lmm3dp_core.kitchen_folder import DEFAULT_KITCHENS
from lmm3dp_core.parallel import parallel_map
from lmm3dp_core.scene import GRIPPER
from lmm3dp_core.seeds import seed_for
from lmm3dp_core.settings import Settings
from lmm3dp_learning.scene_training import Example, make_example, train_scene_reader
from lmm3dp_perception.dino import Dino
from lmm3dp_perception.scene_network import SceneConfig
from lmm3dp_perception.scene_reader import READER_FILE
from lmm3dp_perception.weights import save_weights
from lmm3dp_sim.catalogue import AJAR, load_kitchen
from lmm3dp_sim.judge import true_scene
from lmm3dp_sim.label_maker import front_masks, random_scenario, scramble_toys
from lmm3dp_sim.world import World

SCENES, STEPS = 1000, 2500

_dino = cache(Dino)


def make_scene_reader(settings: Settings, checkpoint: Path) -> None:
    config = scene_config()
    examples = parallel_map(partial(render_example, settings, config), range(SCENES), "Rendering")
    network = train_scene_reader(examples, config, STEPS)
    save_weights(checkpoint / READER_FILE, {"scene": (config, network)})


def scene_config() -> SceneConfig:
    kitchens = [load_kitchen(name) for name in DEFAULT_KITCHENS]
    fixtures = {name: states for kitchen in kitchens for name, states in kitchen.fixtures.items()}
    objects = dict.fromkeys(name for kitchen in kitchens for name in kitchen.object_names())
    places = [GRIPPER, *(place for kitchen in kitchens for place in kitchen.destinations)]
    words = {AJAR, *places, *(state for states in fixtures.values() for state in states)}
    return SceneConfig(objects=tuple(objects), fixtures=tuple(fixtures), words=tuple(sorted(words)))


def render_example(settings: Settings, config: SceneConfig, index: int) -> Example:
    seed = seed_for("scene reader", index)
    rng, names = np.random.default_rng(seed), DEFAULT_KITCHENS
    with closing(
        World(settings, random_scenario(names[index % len(names)], rng), seed, exact=False)
    ) as world:
        scene = true_scene(world.true_state)
        scramble_toys(world, rng)
        frame, masks = world.cameras.capture("front"), front_masks(world)
    return make_example(frame, masks, scene, config, _dino(config.image_encoder))
