"""Instructions are drawn with their meaning: the changes to a dict, which need no parser."""

import random
from collections import Counter

from symbolic_kitchen import SymbolicKitchen

FRUITS, DRAWERS = ["pineapple", "starfruit"], ["left_drawer", "right_drawer"]
OBJECTS = [*FRUITS, "duck"]
PLACES = {"sink": "in", "stove": "on", "counter": "on", "red_bowl": "in"}
STATES = dict.fromkeys(DRAWERS, ("closed", "open")) | {"faucet": ("off", "on")}
ROOM = 2


class Unclear(Exception):
    """The words have no one meaning in this scene."""


def the(name):
    return f"the {name.replace('_', ' ')}"


def at(place):
    return f"{PLACES[place]} {the(place)}"


def seems(state, fixture, value):
    return state[fixture] == value or (state[fixture] == "ajar" and value in ("open", "on"))


def unclear(_):
    raise Unclear


def objects(rng):
    """Words, whether they are plural, and what they pick from a state."""
    one, other = rng.sample(OBJECTS, 2)
    fruit, place = rng.choice(FRUITS), rng.choice(["sink", "stove", "red_bowl"])
    but = rng.choice(["except", "but", "other than", "apart from"])
    return rng.choice(
        [
            *[(the(one), False, lambda _: [one])] * 3,
            (f"{the(one)} and {the(other)}", True, lambda _: [one, other]),
            (rng.choice(["all the fruits", "both fruits", "every fruit"]), True, lambda _: FRUITS),
            (f"all the fruits {but} {the(fruit)}", True, lambda _: set(FRUITS) - {fruit}),
            (
                f"everything that is {at(place)}",
                True,
                lambda state: [name for name in OBJECTS if state[name] == place],
            ),
            (rng.choice(["all but one fruit", f"all the fruits {but} one"]), True, unclear),
        ]
    )


def move(rng, opening=False):
    """Only in the `opening` sentence can "them" and "back" refer to nothing earlier."""
    words, plural, pick = objects(rng)
    first, second = rng.sample(sorted(PLACES), 2)
    verb, pronoun = rng.choice(["put", "place", "move"]), rng.choice(["it", "them"])
    sequel = rng.choice(["", "", at(second), "back" * opening])
    if not opening or (plural and " and " not in words):
        pronoun = "them" if plural else "it"

    def meaning(state, start):
        picked = pick(state)
        if sequel and plural != (pronoun == "them"):
            raise Unclear
        if sequel == "back" and {start[name] for name in picked} == {first}:
            raise Unclear
        yield dict.fromkeys(picked, first)
        if sequel == "back":
            yield {name: start[name] for name in picked}
        elif sequel:
            yield dict.fromkeys(picked, second)

    return f"{verb} {words} {at(first)}" + f" and put {pronoun} {sequel}" * bool(sequel), meaning


def request(words, value):
    return {"closed": f"close {words}", "open": f"open {words}"}.get(value, f"turn {words} {value}")


def work(rng):
    fixture = rng.choice(sorted(STATES))
    value, other = rng.sample(STATES[fixture], 2)
    wish = rng.choice([request(the(fixture), value), f"make sure {the(fixture)} is {value}"])
    forms = [
        (wish, lambda state: [fixture]),
        (
            f"if {the(fixture)} is {other}, {request('it', value)}",
            lambda state: [fixture] * seems(state, fixture, other),
        ),
        (f"{request(the(fixture), value)} unless it is {value}", lambda state: [fixture]),
    ]
    if fixture in DRAWERS:
        described = rng.choice([f"every {other} drawer", f"any drawer that is {other}"])
        forms += [
            (request("both drawers", value), lambda state: DRAWERS),
            (request(described, value), lambda s: [n for n in DRAWERS if seems(s, n, other)]),
            (request("all but one drawer", value), unclear),
        ]
    words, pick = rng.choice(forms)
    return words, lambda state, _: [dict.fromkeys(pick(state), value)]


def branch(rng):
    fixture, one, place = (rng.choice(sorted(each)) for each in (STATES, OBJECTS, PLACES))
    value, negated = rng.choice(STATES[fixture]), rng.random() < 0.3
    subject, said, true = rng.choice(
        [
            (fixture, value, lambda state: seems(state, fixture, value)),
            (one, at(place), lambda state: state[one] == place),
        ]
    )
    moved, (yes, no) = rng.choice(OBJECTS), rng.sample(sorted(PLACES), 2)
    words = f"if {the(subject)} is {'not ' * negated}{said}, put {the(moved)} {at(yes)}"
    words += f"; otherwise put {the(moved)} {at(no)}"
    return words, lambda state, _: [{moved: yes if true(state) != negated else no}]


def draw(seed):
    """An instruction, its scene, and each state that it leads through; or None if it is unclear."""
    rng = random.Random(seed)
    start = {name: rng.choice(sorted(PLACES)) for name in OBJECTS} | {"red_bowl": "counter"}
    start |= {name: rng.choice([*states, "ajar"]) for name, states in STATES.items()}
    parts = [move(rng, opening=True) if rng.random() < 0.6 else work(rng)]
    parts += [rng.choice([move, work, work, branch])(rng) for _ in range(rng.randint(0, 2))]
    instruction, states = " ".join(f"{words.capitalize()}." for words, _ in parts), [start]
    try:
        for _, meaning in parts:
            for change in meaning(states[-1], start):
                states.append(states[-1] | change)
    except Unclear:
        return instruction, start, None
    return instruction, start, states


def overfull(state):
    counts = Counter(state[name] for name in OBJECTS)
    return any(count > ROOM for place, count in counts.items() if place != "counter")


def check(seed):
    instruction, start, states = draw(seed)
    if any(map(overfull, states or [start])):
        return "overfull"
    fixtures = {name: start[name] for name in STATES} | {"stove": "off"}
    kitchen = SymbolicKitchen(fixtures, **start)
    result = kitchen.loop().run(instruction)
    told = f"{instruction} in {start}: {result.message} {result.steps}"
    if not states:
        assert (result.outcome, result.steps) == ("refused", ()), told
        return "refused"
    assert result.success, told
    assert {name: kitchen.state[name] for name in start} == states[-1], told
    return "done"


def test_an_instruction_does_what_it_means_or_nothing():
    outcomes = Counter(map(check, range(50)))
    assert outcomes["done"] > outcomes["refused"] > 0
