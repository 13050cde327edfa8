"""What a person who points at a thing most likely wants done with it."""

from collections.abc import Sequence

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.scene import Scene, Sighting
from lmm3dp_planner.kitchen import OBJECT
from lmm3dp_planner.library import SkillLibrary, Step


def step_on(name: str, sightings: Sequence[Sighting], library: SkillLibrary) -> str:
    """The library's first step that has `name` as its target, can run, and changes something."""
    kitchen, scene = library.kitchen, Scene()
    for each in sightings:
        if each.name in kitchen.things and each.place:
            part = scene.objects if kitchen.is_a(each.name, OBJECT) else scene.fixtures
            part[each.name] = each.place
    forms = (form for skill in library.skills.values() for form in skill.forms)
    for step in (Step.of(form, name) for form in forms if name in kitchen.select(*form.targets)):
        try:
            if library.apply(scene, [step.sentence]) != scene:
                return step.sentence
        except Lmm3dpError:  # a precondition fails, or the look cannot tell
            continue
    return ""
