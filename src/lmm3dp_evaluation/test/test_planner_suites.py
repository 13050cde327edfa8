"""The planner's suites with perfect sight and skills: what remains to fail is the planner."""

import pytest

from lmm3dp.paths import SCENARIOS
from lmm3dp_planner.library import load_library
from lmm3dp_sim.catalogue import load_kitchen
from lmm3dp_sim.judge import unmet
from lmm3dp_sim.scenario import load_scenarios
from lmm3dp_sim.tasks import demonstrated_tasks
from symbolic_kitchen import SymbolicKitchen

SUITES = ("planning", "long-horizon", "recovery", "cabinets")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))


@pytest.mark.parametrize(
    "path",
    [path for suite in SUITES for path in sorted((SCENARIOS / suite).glob("*.yaml"))],
    ids=lambda path: path.stem,
)
def test_the_offline_planner_passes(path):
    for scenario in load_scenarios(path):
        changes = {each.after_skill: each.objects | each.fixtures for each in scenario.disturbances}
        fixtures = scenario.layout.fixtures
        at_rest = {name: next(iter(states)) for name, states in fixtures.items()}
        kitchen = SymbolicKitchen(at_rest | scenario.fixtures, None, changes, **scenario.objects)
        result, expect = kitchen.loop().run(scenario.instruction), scenario.expect
        assert unmet(expect, kitchen.scene, len(result.steps), result.outcome) == []
        assert result.outcome == (expect.outcome or "done")


@pytest.mark.parametrize("name", ["first", "second", "lab"])
def test_the_library_has_the_very_sentences_that_the_policy_is_shown(name):
    assert {task.instruction for task in demonstrated_tasks(name)} <= set(
        load_library(kitchen=name).steps
    )


def test_the_library_and_the_simulator_agree_on_what_fits_a_bowl():
    kitchen = load_library().kitchen
    for name in set(load_kitchen("first").object_names()) - {"red_bowl"}:
        assert kitchen.fits([name], "red_bowl") == load_kitchen("first").objects[name].fits_in_bowl
