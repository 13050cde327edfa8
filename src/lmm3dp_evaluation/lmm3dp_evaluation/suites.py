"""Finds the scenario files that a command line names."""

from dataclasses import dataclass
from pathlib import Path

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_sim.scenario import Expectation, Scenario, load_scenarios

_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Cell:
    """One file. Trials rotate through its documents."""

    suite: str
    name: str
    scenarios: tuple[Scenario, ...]


def load_cells(targets: list[str], shipped: Path) -> list[Cell]:
    """Each target is a file, a folder of files, or the name of a shipped suite."""
    return [_load(path) for target in targets for path in _files(target, shipped)]


def _files(target: str, shipped: Path) -> list[Path]:
    suites = {path.name: path for path in shipped.iterdir() if path.is_dir()}
    path = Path(target) if Path(target).exists() else suites.get(target.lower().rstrip("/"))
    if path is None:
        problem = f"No such file or folder, and an {unknown_name('suite', target, suites)}"
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, problem)
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in _SUFFIXES)
    if not files:
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"{path} holds no .yaml file.")
    return files


def _load(path: Path) -> Cell:
    scenarios = load_scenarios(path)
    for scenario in scenarios:
        if not scenario.instruction.strip():
            raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"{path}: give an `instruction`.")
        if scenario.expect == Expectation():
            raise Lmm3dpError(
                ErrorCode.BAD_CONFIGURATION, f"{path}: give an `expect`, or no trial could fail."
            )
    return Cell(path.resolve().parent.name, path.stem, tuple(scenarios))
