"""Holds the planners' words against the simulator's layout."""

from collections.abc import Iterator

from lmm3dp_core.advice import command
from lmm3dp_core.kitchen_folder import SCENE_FILE, THINGS_FILE
from lmm3dp_core.scene import COUNTER
from lmm3dp_evaluation.kitchen_check.finding import Finding
from lmm3dp_planner.kitchen import CONTAINER, DOOR, OBJECT, SURFACE
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.proposals import showing_options
from lmm3dp_sim.catalogue import Kitchen


def check_words(library: SkillLibrary, kitchen: str) -> Iterator[Finding]:
    things, steps = library.kitchen.things, library.steps.values()
    yield Finding("ok", THINGS_FILE, f"{len(things)} things, and {len(steps)} steps to plan with")
    changed = {name for step in steps for it in step.effects for name in (it.subject, it.value)}
    for name, thing in things.items():
        if thing.states and not any(it.subject == name for step in steps for it in step.effects):
            skill = library.kitchen.skill_for(name)
            teach = command("teach", skill, *showing_options(skill, kitchen, name))
            yield Finding("note", name, f"no skill changes its state; {teach} adds one that does")
        elif name not in changed:
            kinds = f"{OBJECT}, {CONTAINER}, {SURFACE} or {DOOR}"
            yield Finding("note", name, f"no skill acts on it; its `kinds` lack {kinds}")


def check_agreement(library: SkillLibrary, layout: Kitchen) -> Iterator[Finding]:
    things = library.kitchen.things
    kinds = _kinds_in(layout)
    for name in dict.fromkeys([*kinds, *things]):
        if name not in things:
            yield Finding("FAIL", name, f"it is in {SCENE_FILE}; add it to {THINGS_FILE}")
        elif name in kinds:
            # A drawer may hold things that the simulator never puts there, but not the reverse.
            for kind in sorted(kinds[name] - set(things[name].kinds)):
                problem = f"by {SCENE_FILE} its `kinds` include {kind}; add that in {THINGS_FILE}"
                yield Finding("FAIL", name, problem)
            for kind in sorted({CONTAINER, SURFACE} & set(things[name].kinds) - kinds[name]):
                problem = f"it is a {kind} in {THINGS_FILE} alone, so no demonstration shows that"
                yield Finding("note", name, problem)
            said, built = things[name].states, layout.fixtures.get(name, {})
            if set(said) != set(built):
                problem = (
                    f"its states are [{', '.join(said)}] in {THINGS_FILE} "
                    f"and [{', '.join(built)}] in {SCENE_FILE}; make them the same"
                )
                yield Finding("FAIL", name, problem)
        elif OBJECT not in things[name].kinds:
            yield Finding("FAIL", name, f"it is in {THINGS_FILE}; add it to {SCENE_FILE}")
        elif name not in layout.objects:
            # A scenario may bring its model.
            yield Finding("note", name, f"it is not in {SCENE_FILE}, so no demonstration shows it")


def _kinds_in(layout: Kitchen) -> dict[str, set[str]]:
    """What the planners must take each thing for, to send the sentences that are demonstrated."""
    kinds = {name: {OBJECT} for name in layout.object_names()} | {COUNTER: {SURFACE}}
    for name in layout.bowls:
        kinds.setdefault(name, set()).add(CONTAINER)
    for name, place in layout.places.items():
        kinds[name] = {SURFACE if place.surface else CONTAINER}
    for name in layout.fixtures:
        kinds.setdefault(name, set()).update([DOOR] * layout.has_door(name))
    return kinds
