import pytest

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from symbolic_kitchen import NO_EFFECT, SymbolicKitchen

AGAIN = "The next look showed work to be done again."


def told(kitchen, instruction="Put the duck in the sink."):
    return kitchen.loop().run(instruction).message.partition(" Mishaps on the way: ")[::2]


@pytest.mark.parametrize(
    ("trouble", "mishaps"),
    [
        ({}, ""),
        ({"mishaps": {1: ErrorCode.GRASP_MISSED}}, "In 'grasp the duck': As planned by the test."),
        (
            {"mishaps": dict.fromkeys((2, 3), ErrorCode.BLOCKED)},
            "In 'place it in the sink', 2 times: As planned by the test.",
        ),
        ({"mishaps": {1: NO_EFFECT}}, f"In 'grasp the duck': {AGAIN}"),
        ({"disturbances": {2: {"duck": "counter"}}}, f"In 'place it in the sink': {AGAIN}"),
    ],
)
def test_a_task_that_is_done_tells_of_each_mishap(trouble, mishaps):
    assert told(SymbolicKitchen(duck="counter", **trouble)) == ("Done.", mishaps)


def test_a_task_that_fails_tells_of_the_earlier_ones():
    mishaps = {1: ErrorCode.GRASP_MISSED, 3: ErrorCode.REFLEX}
    assert told(SymbolicKitchen(duck="counter", mishaps=mishaps)) == (
        "As planned by the test.",
        "In 'grasp the duck': As planned by the test.",
    )


def test_what_a_skill_got_over_by_itself_is_told():
    class Bumpy(SymbolicKitchen):
        def run(self, instruction, cancel):
            super().run(instruction, cancel)
            return "A bump." if len(self.steps) == 1 else None

    assert told(Bumpy(duck="counter")) == ("Done.", "In 'grasp the duck': A bump.")


def test_a_step_that_is_asked_for_twice_is_no_mishap():
    kitchen = SymbolicKitchen(duck="counter", pineapple="counter")
    assert told(kitchen, "Put the duck and the pineapple in the sink.") == ("Done.", "")


def test_after_a_failed_grasp_that_kept_hold_the_next_step_sets_it_down():
    kept = {1: {"duck": "gripper"}}
    kitchen = SymbolicKitchen(duck="counter", mishaps={1: ErrorCode.UNREACHABLE}, disturbances=kept)
    assert kitchen.loop().run("Put the duck in the sink.").success
    assert kitchen.steps == ["grasp the duck", "place it in the sink"]


def test_advice_that_is_out_of_date_is_left_out():
    error = Lmm3dpError(ErrorCode.BLOCKED, "It is 0.1 m short; move 0.2 m. It slipped; is it wet?")
    assert error.cause == "It is 0.1 m short. It slipped."
