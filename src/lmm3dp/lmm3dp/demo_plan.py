"""Which scene a demo starts from, and what it is judged by."""

from dataclasses import dataclass
from pathlib import Path

from lmm3dp.paths import SCENARIOS
from lmm3dp_sim.catalogue import FIRST_KITCHEN
from lmm3dp_sim.scenario import Expectation, Scenario, default_scenario, load_scenarios

DEFAULT_INSTRUCTION = "Wash the pineapple."


@dataclass(frozen=True)
class DemoPlan:
    instruction: str
    scene: Scenario
    expect: Expectation | None


def plan_demo(
    instruction: str | None, scenario_file: Path | None, seed: int, kitchen: str = ""
) -> DemoPlan:
    """The user's file comes first, then a shipped scenario with the same instruction."""
    own = load_scenarios(scenario_file) if scenario_file else []
    if instruction is None:
        instruction = (own and _draw(own, seed).instruction) or DEFAULT_INSTRUCTION
    own_matches = _with_instruction(own, instruction)
    kitchen = _draw(own, seed).kitchen if own else kitchen or FIRST_KITCHEN
    matches = own_matches or _shipped(instruction, kitchen)
    scene = _draw(own_matches or own or matches or [default_scenario(seed, kitchen)], seed)
    return DemoPlan(instruction, scene, _draw(matches, seed).expect if matches else None)


def _shipped(instruction: str, kitchen: str) -> list[Scenario]:
    for path in sorted(SCENARIOS.rglob("*.yaml")):
        plain = [
            each
            for each in load_scenarios(path)
            if each.kitchen == kitchen and _is_plain_task(each)
        ]
        if matches := _with_instruction(plain, instruction):
            return matches
    return []


def _is_plain_task(scenario: Scenario) -> bool:
    """A whole task with work to do, and none of what only `eval` can stage."""
    staged = scenario.skill or scenario.plan_only or scenario.disturbances or scenario.pose_noise
    expect = scenario.expect
    return not staged and expect.outcome in (None, "done") and expect.max_skills != 0


def _with_instruction(scenarios: list[Scenario], instruction: str) -> list[Scenario]:
    return [each for each in scenarios if _wording(each.instruction) == _wording(instruction)]


def _wording(instruction: str) -> str:
    return " ".join(instruction.lower().split()).rstrip(".")


def _draw(scenarios: list[Scenario], seed: int) -> Scenario:
    return scenarios[seed % len(scenarios)]
