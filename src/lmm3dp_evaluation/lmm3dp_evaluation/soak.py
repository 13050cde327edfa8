"""Many tasks through one simulated graph, with cancels, refusals and faults among them."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any, Protocol

import numpy as np
import psutil

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.run_record import find_run, load_run

SCENE = "objects: {duck: counter, pineapple: counter}"
HANG = 300.0  # seconds for one task
# Of every 20 tasks.
KINDS = {"faucet": 3, "carry": 1, "cancel": 3, "stop": 1, "fault": 4, "refusal": 5, "nothing": 3}
FAULTS = [
    ("dead_camera", "front"),
    ("frozen_camera", "wrist"),
    ("frozen_image", "front"),
    ("stale_joint_states", ""),
    ("controller_abort", ""),
    ("reflex", ""),
]
# A restart would hide a leak, so each node is killed in one half of the run, and watched in the
# other, while its peers come and go.
VICTIMS = (("executor", "policy", "planner"), ("features", "safety"))
KILL_PLANNER = "kill planner"
KILLS, MIN_TASKS_A_KILL = 50, 10
REFUSALS = ("Sing a song.", " ", "Pick up the milk.", "Put the sink in the duck.", "x" * 2000)
# What a process may gain after the warm-up, and still count as flat.
SLACK = {"megabytes": 50, "threads": 2, "files": 2}

Usage = dict[str, dict[str, float]]


class Result(Protocol):
    @property
    def error_code(self) -> ErrorCode: ...
    @property
    def message(self) -> str: ...
    @property
    def outcome(self) -> str: ...
    @property
    def run(self) -> str: ...


@dataclass(frozen=True)
class Orphan:
    """How a task ends whose planner has died."""

    error_code: ErrorCode
    message: str
    run: str
    outcome: str = "no planner"


class Goal(Protocol):
    def feedback(self, timeout: float) -> Iterator[Any]: ...
    def result(self, timeout: float) -> Result: ...
    def cancel(self) -> Result: ...


class Commander(Protocol):
    """What a soak needs of the graph's client."""

    def start_task(self, instruction: str) -> Goal: ...
    def run_task(self, instruction: str, timeout: float) -> Result: ...
    def stop(self) -> str: ...
    def recover(self) -> str: ...


@dataclass
class Soak:
    robot: Commander
    inject_fault: Callable[[str, str], object]
    rng: np.random.Generator
    endings: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    longest: float = 0
    _toggles: Counter[str] = field(default_factory=Counter)

    def kinds(self, count: int) -> Iterator[str]:
        deck = [kind for kind, share in KINDS.items() for _ in range(share)]
        dealt = (str(kind) for _ in range(count) for kind in self.rng.permutation(deck))
        period = max(-(-count // KILLS), MIN_TASKS_A_KILL)
        for number in range(count):
            if number % period:
                yield next(dealt)
            else:
                victims = VICTIMS[2 * number >= count]
                yield f"kill {victims[number // period % len(victims)]}"

    def run(self, kind: str) -> Result:
        began = time.monotonic()
        try:
            result = self._perform(kind)
        except Lmm3dpError as error:
            if kind != KILL_PLANNER or error.code != ErrorCode.NODE_UNAVAILABLE:
                raise
            result = Orphan(error.code, error.message, find_run(None).name)
        self.longest = max(self.longest, time.monotonic() - began)
        self.endings[
            f"{kind}: {result.error_code.name if result.error_code else result.outcome}"
        ] += 1
        if result.error_code == ErrorCode.INTERNAL:
            self.problems.append(f"{result.run}: {result.message}")
        self._check_record(result)
        return result

    def _perform(self, kind: str) -> Result:
        if kind == "refusal":
            return self.robot.run_task(REFUSALS[self._turn(kind) % len(REFUSALS)], HANG)
        if kind == "nothing":
            return self.robot.run_task("Close the left drawer.", HANG)
        if kind == "carry":
            place = ("in the sink", "on the counter")[self._turn(kind) % 2]
            return self.robot.run_task(f"Put the duck {place}.", HANG)
        if kind == "faucet":
            return self.robot.run_task(
                f"Turn {('on', 'off')[self._turn(kind) % 2]} the faucet.", HANG
            )
        task = self._under_way()
        if kind == "cancel":
            return task.cancel()
        if kind == "stop":
            self.robot.stop()
            return task.result(HANG)
        killed = ("killed_node", kind.removeprefix("kill "))
        fault, target = FAULTS[self._turn(kind) % len(FAULTS)] if kind == "fault" else killed
        self.inject_fault(fault, target)
        result = task.result(HANG)
        self.inject_fault("none", "")
        if fault == "reflex":
            self.robot.recover()
        return result

    def _under_way(self) -> Goal:
        task = self.robot.start_task("Open the right drawer, and then close it.")
        next((each for each in task.feedback(HANG) if each.phase == "acting"), None)
        time.sleep(self.rng.uniform(0, 1.5))
        return task

    def _turn(self, kind: str) -> int:
        self._toggles[kind] += 1
        return self._toggles[kind] - 1

    def _check_record(self, result: Result) -> None:
        try:
            run = load_run(find_run(result.run))
        except Lmm3dpError as error:
            self.problems.append(error.message)
            return
        end = run.first("end")
        if isinstance(result, Orphan):
            # Nobody was left to write its end, and it lacks nothing else.
            if end or len(run.damage) != 1 or not run.first("skill"):
                self.problems.append(f"The record {result.run} does not tell how far its task got.")
        elif run.damage or not end or end.message != result.message:
            self.problems.append(f"The record {result.run} does not tell how its task ended.")


def usage(pids: dict[str, int]) -> Usage:
    def of(process: psutil.Process) -> dict[str, Any]:
        megabytes = round(process.memory_info().rss / 1e6)
        return {
            "pid": process.pid,
            "megabytes": megabytes,
            "threads": process.num_threads(),
            "files": process.num_fds(),
        }

    return {name: of(psutil.Process(pid)) for name, pid in pids.items()}


def growth(samples: list[Usage]) -> Iterator[tuple[str, str, float, float]]:
    """Each node's resources: their medians in the second and last quarters of its longest life."""
    for name in samples[-1]:
        lives = groupby((sample[name] for sample in samples), itemgetter("pid"))
        life = max((list(each) for _, each in lives), key=len)
        quarter = max(len(life) // 4, 1)
        for resource in SLACK:
            values = [sample[resource] for sample in life]
            warm = values[quarter : 2 * quarter] or values
            yield name, resource, float(np.median(warm)), float(np.median(values[-quarter:]))
