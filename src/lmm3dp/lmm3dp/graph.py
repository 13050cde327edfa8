"""Which nodes run, with which parameters. The launch file and `up` both read this."""

import os
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lmm3dp.paths import SETTINGS, SHIPPED_CHECKPOINT
from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.settings import load_settings

SEED_LIMIT = 2**32
SWITCH = ("true", "false")
PLANNING = ("planner", "model", "closed_loop", "critic", "confirm")


@dataclass(frozen=True)
class Argument:
    description: str
    default: str = ""
    choices: tuple[str, ...] = ()

    @property
    def help(self) -> str:
        return self.description + (f" One of: {', '.join(self.choices)}." if self.choices else "")


ARGUMENTS = {
    "robot": Argument("The arm and its cameras.", "sim", ("sim",)),
    "planner": Argument(
        "By default lmm if OPENAI_API_KEY or OPENAI_BASE_URL is set, else offline.",
        choices=("lmm", "offline"),
    ),
    "model": Argument("The vision-language model of the lmm planner."),
    "closed_loop": Argument("Look and plan again after every skill.", "true", SWITCH),
    "critic": Argument("Have the critic check each next step.", "true", SWITCH),
    "confirm": Argument("Hold each step for a decision on /confirm_step.", "false", SWITCH),
    "checkpoint": Argument("The folder of a trained checkpoint.", str(SHIPPED_CHECKPOINT)),
    "config": Argument("The settings file.", str(SETTINGS)),
    "kitchen": Argument("The simulated kitchen, if there is no scenario.", "", ("first", "second")),
    "scenario": Argument("A scenario file that sets the simulated scene; by default a random one."),
    "seed": Argument("Draws the simulated layout; by default a new one each time."),
}


@dataclass(frozen=True)
class NodeDescription:
    package: str
    executable: str  # the node's name, too
    parameters: dict[str, str]


def nodes(arguments: Mapping[str, str]) -> list[NodeDescription]:
    """Of arguments that `resolve` has returned."""
    return [
        NodeDescription(package, executable, {name: arguments[name] for name in parameters})
        for package, executable, parameters in (
            ("lmm3dp_sim", "simulator", ("config", "kitchen", "scenario", "seed")),
            ("lmm3dp_executor", "executor", ("config",)),
            ("lmm3dp_perception", "features", ("config", "checkpoint")),
            ("lmm3dp_policy", "policy", ("config", "checkpoint")),
            ("lmm3dp_planner", "planner", ("config", "checkpoint", *PLANNING)),
        )
    ]


def environment() -> dict[str, str]:
    """What the nodes get on top of the caller's environment."""
    return {
        # Whoever reaches /run_task moves a robot. Jazzy's setup file defaults to the subnet.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": os.environ.get("LMM3DP_DISCOVERY_RANGE") or "LOCALHOST",
        # Threads that spin while idle would take the cores from the other nodes.
        "OMP_WAIT_POLICY": os.environ.get("OMP_WAIT_POLICY", "PASSIVE"),
        "OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1"),
    }


def parse(assignments: Iterable[str]) -> dict[str, str]:
    """Of words like `seed:=3`."""
    given = {}
    for assignment in assignments:
        name, separator, value = assignment.partition(":=")
        if not separator:
            raise _bad(f"{assignment!r} is not of the form name:=value")
        given[name] = value
    return given


def resolve(given: Mapping[str, str]) -> dict[str, str]:
    """Every argument, checked before any node starts: defaults filled in, paths absolute."""
    for name, value in given.items():
        if name not in ARGUMENTS:
            raise _bad(unknown_name("launch argument", name, ARGUMENTS))
        if value and ARGUMENTS[name].choices and value not in ARGUMENTS[name].choices:
            raise _bad(unknown_name(name, value, ARGUMENTS[name].choices))
    arguments = {name: given.get(name) or each.default for name, each in ARGUMENTS.items()}
    if arguments["kitchen"] and arguments["scenario"]:
        raise _bad("A scenario names its own kitchen; give kitchen:= or scenario:=, not both")
    for name in ("checkpoint", "config", "scenario"):
        if arguments[name]:
            arguments[name] = str(Path(arguments[name]).expanduser().absolute())

    seed = arguments["seed"] = arguments["seed"] or str(secrets.randbelow(1_000_000))
    if not (seed.isdecimal() and len(seed) <= len(str(SEED_LIMIT)) and int(seed) < SEED_LIMIT):
        raise _bad(f"seed must be a whole number from 0 to {SEED_LIMIT - 1}, not {seed!r}")
    load_settings(Path(arguments["config"]))
    return arguments


def help_text() -> str:
    lines = [f"  {name + ':=':<14}{argument.help}" for name, argument in ARGUMENTS.items()]
    return "\n".join(["launch arguments:", *lines])


def _bad(problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CONFIGURATION, problem)
