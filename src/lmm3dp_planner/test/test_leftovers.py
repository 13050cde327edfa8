"""A container is not empty while depth shows something in it that has no name."""

from dataclasses import replace

import pytest

from symbolic_kitchen import SymbolicKitchen


class WithAStranger(SymbolicKitchen):
    def read(self, observation):
        return replace(super().read(observation), cluttered=lambda: {"left_drawer", "counter"})


@pytest.fixture
def kitchen():
    return WithAStranger(duck="left_drawer", milk="sink", left_drawer="open")


@pytest.mark.parametrize(
    "instruction",
    [
        "Empty the left drawer.",
        "Make sure nothing is in the left drawer.",
        "Put everything in the left drawer on the counter.",
    ],
)
def test_it_takes_out_what_it_knows_and_tells_of_the_rest(kitchen, instruction):
    result = kitchen.loop().run(instruction)
    assert (result.outcome, kitchen.state["duck"]) == ("missing", "counter")
    assert "still in the left drawer" in result.message


def test_nor_is_it_shut_as_empty(kitchen):
    result = kitchen.loop().run("Empty the left drawer, then close it.")
    assert (result.outcome, kitchen.state["left_drawer"]) == ("missing", "open")


@pytest.mark.parametrize(
    "instruction", ["Empty the sink.", "Take the duck out of the left drawer."]
)
def test_other_goals_are_met(kitchen, instruction):
    assert kitchen.loop().run(instruction).outcome == "done"


def test_a_condition_knows_of_it():
    kitchen = WithAStranger(left_drawer="open", right_drawer="open")
    kitchen.loop().run("If the left drawer is empty, close it.")
    kitchen.loop().run("If the right drawer is empty, close it.")
    assert kitchen.steps == ["close the right drawer"]


def test_each_look_is_shown(kitchen):
    shown = []
    kitchen.loop(show_found=shown.append).run("Close the left drawer.")
    assert len(shown) == 2
