import pytest

from chat_server import following
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.scene import Scene
from lmm3dp_planner.library import load_library
from lmm3dp_planner.proposals import load_proposals
from symbolic_kitchen import FIRST, SymbolicKitchen

CLICK = """\
version: 1
name: click
description: Press the stove's button.
forms:
  - sentence: turn on the stove
    preconditions: [gripper is empty, stove is not on]
    effects: [stove is on]
    wordings: [press the stove's button]
"""
WIPE = """\
version: 1
name: wipe
description: Wipe a surface.
forms:
  - {sentence: "wipe the {target}", targets: surface, preconditions: gripper is empty}
"""


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())


def test_steps_apply_to_a_scene():
    plan = ["open the left drawer", "grasp the duck", "place it in the left drawer"]
    after = load_library().apply(Scene({"duck": "counter"}, FIRST), plan)
    assert after == Scene({"duck": "left_drawer"}, FIRST | {"left_drawer": "open"})


@pytest.mark.parametrize(
    ("objects", "step", "obstacle"),
    [
        ({}, "grasp the duck", "the duck is not there"),
        ({}, "close the left drawer", "the left drawer is closed"),
        ({}, "place it in the sink", "the gripper is empty"),
        ({}, "fly", "unknown step 'fly'"),
        ({"duck": "gripper"}, "turn on the faucet", "the gripper is not empty"),
        ({"duck": "gripper"}, "place it in the left drawer", "not reachable"),
        ({"duck": "left_drawer"}, "grasp the duck", "not reachable"),
        ({"duck": "gripper", "pan": "sink"}, "place it in the sink", "no room"),
        ({"milk": "gripper", "red_bowl": "counter"}, "place it in the red bowl", "no room"),
        ({"red_bowl": "gripper"}, "place it in the red bowl", "no room"),
        ({"duck": "red_bowl", "red_bowl": "counter"}, "grasp the red bowl", "not empty"),
    ],
)
def test_a_failed_precondition_is_named(objects, step, obstacle):
    with pytest.raises(Lmm3dpError, match=f"PLAN_REJECTED.*{obstacle}"):
        load_library().apply(Scene(objects, FIRST), [step])


@pytest.mark.parametrize("text", [CLICK, "\ufeff" + CLICK.upper().replace("\n", "\r\n")])
@pytest.mark.parametrize(
    "instruction", ["Turn on the stove.", "Switch the hob on.", "Press the stove's button."]
)
def test_a_running_planner_uses_a_new_skill_file_at_its_next_task(home, text, instruction):
    kitchen = SymbolicKitchen(duck="gripper")
    loop = kitchen.loop()
    assert loop.run(instruction).outcome == "refused"
    write(home / "skills/click.yaml", text)
    kitchen.library = load_library()
    result = loop.run(instruction)
    assert (result.success, result.steps) == (
        True,
        ("place it on the counter", "turn on the stove"),
    )


def test_a_proposal_stands_until_its_skill_has_gained_a_step(home):
    def proposed():
        return [each.instruction for each in load_proposals()]

    SymbolicKitchen().loop().run("Turn on the stove.")
    write(home / "skills/click.yaml", CLICK)
    assert proposed() == []
    SymbolicKitchen(stove="on").loop().run("Turn off the stove.")
    assert proposed() == ["Turn off the stove."]


def test_a_skill_with_no_visible_effect_runs_once_each_time_it_is_asked_for(home):
    write(home / "skills/wipe.yml", WIPE)
    kitchen = SymbolicKitchen(mishaps={1: ErrorCode.UNREACHABLE})
    result = kitchen.loop().run("Wipe the table, turn on the tap and wipe the table again.")
    wipe = "wipe the counter"
    assert (result.success, result.steps) == (True, (wipe, wipe, "turn on the faucet", wipe))


def test_new_skills_and_things_reach_both_prompts(home, server):
    write(home / "skills/click.yaml", CLICK)
    write(
        home / "kitchens/lab.yaml", "version: 1\nthings: {tea cup: {kinds: object, looks: striped}}"
    )
    server.answer = following("grasp the tea cup")
    assert SymbolicKitchen(tea_cup="counter").loop("lmm").run("Get the cup.").success
    for request in server.requests:
        assert '"turn on the stove"' in request.text
        assert "tea cup; striped" in request.text


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("version: 1", "version: 2", "version"),
        ("name: click", "name: ../click", "is no name"),
        ("name: click", "name: grasp", "already a skill"),
        ("effects", "efects", "unknown key 'efects'"),
        ("[stove is on]", "[oven is on]", "unknown thing 'oven'; choose from"),
        ("[stove is on]", "[stove is hot]", "unknown state or place of stove 'hot'"),
        ("[stove is on]", "[stove glows]", "cannot read 'stove glows'"),
        ("[stove is on]", "[stove is not off]", "an effect is"),
        ("turn on the stove", "turn on the faucet", "already a step"),
        ("turn on the stove", "turn on the {target}", "give both targets"),
        ("turn on the stove", "turn on {target}\n    targets: oven", "unknown target 'oven'"),
    ],
)
def test_a_faulty_skill_file_is_named_and_nothing_moves(home, old, new, problem):
    loop = SymbolicKitchen().loop()
    write(home / "skills/click.yaml", CLICK.replace(old, new))
    result = loop.run("Open the left drawer.")
    assert (result.error_code, result.steps) == (ErrorCode.BAD_CONFIGURATION, ())
    assert "click.yaml" in result.message
    assert problem in result.message
