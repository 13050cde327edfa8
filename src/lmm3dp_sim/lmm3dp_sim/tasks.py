"""The tasks that the demonstrator shows, and the scenes that it shows them in."""

from dataclasses import dataclass

import numpy as np

from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_sim.catalogue import AJAR, kitchens, object_kinds, object_names
from lmm3dp_sim.scenario import Expectation, Scenario

_VERBS = {"open": "open", "closed": "close", "on": "turn on", "off": "turn off"}
# As in the paper's Table 3, which leaves the other pairs to test composition.
_SHOWN_IN_SINK, _SHOWN_BEHIND_DOOR = ("pineapple", "starfruit"), ("pineapple", "duck")


@dataclass(frozen=True)
class Task:
    kitchen: str
    verb: str  # grasp, place, or the state to bring a fixture to
    target: str

    @property
    def instruction(self) -> str:
        target = self.target.replace("_", " ")
        if self.verb == "place":
            return f"place it {'on' if target in (COUNTER, 'stove') else 'in'} the {target}"
        return f"{_VERBS.get(self.verb, self.verb)} the {target}"


def scripted_tasks(kitchen: str) -> list[Task]:
    """All that the demonstrator can show. The stove is left for users to teach."""
    return [*demonstrated_tasks(kitchen), Task(kitchen, "on", "stove")]


def demonstrated_tasks(kitchen: str) -> list[Task]:
    """Those that the shipped checkpoint has seen."""
    layout = kitchens()[kitchen]
    return [
        *(Task(kitchen, "grasp", name) for name in object_names()),
        *(Task(kitchen, "place", place) for place in layout.places if place != GRIPPER),
        *(
            Task(kitchen, state, fixture)
            for fixture, states in layout.fixtures.items()
            if fixture != "stove"
            for state in states
        ),
    ]


def demonstration_scenario(task: Task, index: int, rng: np.random.Generator) -> Scenario:
    """The scene for a task's demonstration number `index`: its subject, amid other objects."""
    layout = kitchens()[task.kitchen]
    fixtures = {name: str(rng.choice(list(states))) for name, states in layout.fixtures.items()}
    if task.verb == "grasp":
        # Every other one starts on the counter.
        others = _containers_for(task.target, task.kitchen)
        objects = {task.target: others[index // 2 % len(others)] if index % 2 else COUNTER}
        expect = Expectation(objects={task.target: GRIPPER})
    elif task.verb == "place":
        shown = _shown_in(task)
        objects = {shown[index % len(shown)]: GRIPPER}
        expect = Expectation(objects=dict.fromkeys(objects, task.target))
    else:
        (opposite,) = layout.fixtures[task.target].keys() - {task.verb}
        objects, fixtures[task.target] = {}, AJAR if index % 4 == 3 else opposite
        expect = Expectation(fixtures={task.target: task.verb})

    in_use = {*objects.values(), task.target if task.verb == "place" else GRIPPER}
    fixtures |= {place: "open" for place in in_use if layout.has_door(place)}
    objects |= {place: COUNTER for place in in_use if place in object_kinds()}
    for name in rng.permutation([name for name in object_names() if name not in objects])[:4]:
        # A second object may join a place in use, where that has a spot for it.
        shared = index % 3 == 2 and task.verb == "place" and not object_kinds()[name].bowl
        free = [
            place
            for place in _containers_for(name, task.kitchen)
            if place in layout.spots
            and place not in objects.values()
            and (place not in in_use or (shared and len(layout.spots[place]) > 1))
        ]
        joins = [place for place in free if place in in_use]
        objects[name] = str(
            rng.choice(joins or (free if free and rng.random() < 0.3 else [COUNTER]))
        )
    return Scenario(
        instruction=task.instruction,
        kitchen=task.kitchen,
        objects=dict(sorted(objects.items())),
        fixtures=fixtures,
        expect=expect,
        skill=True,
    )


def _containers_for(name: str, kitchen: str) -> list[str]:
    """The places besides the counter that an object fits in."""
    layout = kitchens()[kitchen]
    sink, *others = layout.spots
    first_bowl, *other_bowls = (
        bowl for bowl, kind in object_kinds().items() if kind.bowl and bowl != name
    )
    # In this order, ten demonstrations reach a sink, a bowl and a drawer.
    return [
        place
        for place in (sink, first_bowl, *others[::-1], *other_bowls)
        if layout.fits(name, place)
    ]


def _shown_in(task: Task) -> list[str]:
    if task.target == "sink":
        return list(_SHOWN_IN_SINK)
    if kitchens()[task.kitchen].has_door(task.target):
        return list(_SHOWN_BEHIND_DOOR)
    if task.target in object_kinds():
        fitting = [name for name, kind in object_kinds().items() if kind.fits_in_bowl]
        return [name for name in reversed(fitting) if name != task.target]
    return object_names()
