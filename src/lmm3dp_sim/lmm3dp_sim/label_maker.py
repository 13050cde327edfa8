"""Random scenes with their true labels, for the `offline` planner's scene reader alone."""

import mujoco
import numpy as np

from lmm3dp_core.geometry import Array
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import AJAR, load_kitchen
from lmm3dp_sim.scenario import Scenario
from lmm3dp_sim.world import World

_PRESENT, _ON_COUNTER, _AJAR = 0.7, 0.35, 0.2


def random_scenario(kitchen: str, rng: np.random.Generator) -> Scenario:
    """Any objects in any places that they fit, and the fixtures in any state."""
    layout = load_kitchen(kitchen)
    kinds = layout.objects
    fixtures = {
        name: AJAR
        if name not in layout.left_to_teach and rng.random() < _AJAR
        else str(rng.choice(list(states)))
        for name, states in layout.fixtures.items()
    }
    objects: dict[str, str] = {}
    # Bowls come first, so that the rest can go in them.
    for name in sorted(
        rng.permutation(layout.object_names()).tolist(), key=lambda name: not kinds[name].bowl
    ):
        if rng.random() > _PRESENT:
            continue
        taken = list(objects.values())
        bowls = [bowl for bowl, place in objects.items() if kinds[bowl].bowl and place != GRIPPER]
        places = [
            *(place for place, at in layout.places.items() if taken.count(place) < len(at.spots)),
            *(bowl for bowl in bowls if taken.count(bowl) < 2),
            *([GRIPPER] if GRIPPER not in taken else []),
        ]
        places = [place for place in places if layout.fits(name, place)]
        objects[name] = (
            str(rng.choice(places)) if places and rng.random() > _ON_COUNTER else COUNTER
        )
    room = max(0, 6 - list(objects.values()).count(COUNTER))
    return Scenario(
        kitchen=kitchen, objects=objects, fixtures=fixtures, distractors=min(room, rng.integers(4))
    )


def scramble_toys(world: World, rng: np.random.Generator) -> None:
    """Turns the toys into random clutter, so that the real ones stay unseen until evaluation."""
    state, model = world.true_state, world.true_state.model
    toys = [state.body_id(name) for name in state.present if state.kitchen.objects[name].toy]
    shapes = [
        mujoco.mjtGeom.mjGEOM_BOX,
        mujoco.mjtGeom.mjGEOM_ELLIPSOID,
        mujoco.mjtGeom.mjGEOM_CYLINDER,
    ]
    for geom in np.flatnonzero(np.isin(model.geom_bodyid, toys)):
        model.geom_type[geom] = shapes[rng.integers(len(shapes))]
        model.geom_size[geom] = rng.uniform(0.006, 0.028, 3)
        model.geom_matid[geom], model.geom_rgba[geom, :3] = -1, rng.beta(0.5, 0.5, 3)


def front_masks(world: World) -> dict[str, Array]:
    """The pixels of each object and fixture in the front image."""
    state, model = world.true_state, world.true_state.model
    geoms = world.cameras.segment("front")
    owned = {name: model.geom_bodyid == state.body_id(name) for name in state.present}
    for name in state.kitchen.fixtures:
        shown = [f"/shows/{name}/" in model.geom(geom).name for geom in range(model.ngeom)]
        owned[name] = (model.geom_bodyid == state.part_id(name)) | shown
    return {name: is_own[geoms] & (geoms >= 0) for name, is_own in owned.items()}
