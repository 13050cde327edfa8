"""Replays of a vision model's replies. They test the handling of real replies, not the model."""

import json
from pathlib import Path
from threading import Event

import pytest

from symbolic_kitchen import SymbolicKitchen

CASES = json.loads((Path(__file__).parent / "model_labelled.json").read_text())


def replaying(case, home):
    exchanges = [
        {"role": each["role"], "reply": {"text": each["text"]}} for each in case["replies"]
    ]
    record = home / "record.json"
    record.write_text(json.dumps({"version": 1, "model": "model-labelled", "exchanges": exchanges}))
    kitchen = SymbolicKitchen(**case["objects"], **case["fixtures"])
    return kitchen, kitchen.loop("lmm", model=f"replay:{record}", remember=False)


@pytest.mark.parametrize("case", CASES["next_steps"], ids=lambda case: case["instruction"])
def test_the_next_step_is_right_with_and_without_the_critic(case, home):
    for critic in (True, False):
        kitchen, loop = replaying(case, home)
        loop.critic = loop.critic if critic else None
        result = loop.first_plan(case["instruction"])
        assert (result.steps[0] if result.steps else result.outcome) in case["right"]
        kitchen.library.apply(kitchen.scene, result.steps)


@pytest.mark.parametrize("case", CASES["reviews"], ids=lambda case: case["plan"][0])
def test_the_critic_agrees_with_the_true_scene(case, home):
    kitchen, loop = replaying(case, home)
    objection = loop.critic.review(kitchen.library, kitchen.observe(), case["plan"], Event())
    obstacle = kitchen.library.obstacle(kitchen.scene, case["plan"][0])
    assert (objection is None) == (obstacle is None) == case["feasible"]


@pytest.mark.parametrize("case", CASES["tasks"], ids=lambda case: case["instruction"])
def test_a_long_task_completes_in_closed_loop(case, home):
    kitchen, loop = replaying(case, home)
    assert loop.run(case["instruction"]).outcome == "done"
    assert case["goal"].items() <= kitchen.state.items()
