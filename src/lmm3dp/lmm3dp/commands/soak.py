"""Run many tasks through one simulated graph, and check for hangs, lost records and leaks."""

import argparse
import json
import os
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from lmm3dp.arguments import positive_int

_DYING = 10.0  # seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--tasks", type=positive_int, default=200, metavar="N", help="(200)")
    add("--seed", type=positive_int, default=1, metavar="S", help="of the layout and the mix (1)")
    add("--json", type=Path, metavar="OUT", help="also write the figures here")


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from lmm3dp import graph
    from lmm3dp.client import Commander
    from lmm3dp.launch_arguments import resolve_private
    from lmm3dp.private_domain import private_domain
    from lmm3dp.processes import running
    from lmm3dp.ros.tasks import wait_for_graph
    from lmm3dp_core.files import write_atomically
    from lmm3dp_core.ros import STARTUP_TIMEOUT, spinning_node, wait_until
    from lmm3dp_core.ros.services import inject_fault
    from lmm3dp_core.signals import interrupt_once
    from lmm3dp_evaluation.soak import SCENE, SLACK, Soak, growth, usage
    from lmm3dp_planner.journal import recorded_runs

    interrupt_once()
    # A home of its own, so that its records push out none of the user's. It stays after a problem.
    home = Path(tempfile.mkdtemp(prefix="lmm3dp-soak-"))
    os.environ["LMM3DP_HOME"], samples, began = str(home), [], time.monotonic()
    (home / "scene.yaml").write_text(SCENE)
    given = {"seed": str(args.seed), "scenario": str(home / "scene.yaml"), "planner": "offline"}
    print(f"The records are in {home / 'runs'}", flush=True)
    with (
        private_domain(),
        running(graph.nodes(resolve_private(given))) as processes,
        Commander(STARTUP_TIMEOUT) as robot,
        spinning_node("lmm3dp_soak") as node,
    ):
        tasks = wait_for_graph(node, STARTUP_TIMEOUT, processes)
        soak = Soak(robot, partial(inject_fault, node), np.random.default_rng(args.seed))
        for number, kind in enumerate(soak.kinds(args.tasks), start=1):
            result = soak.run(kind)
            print(f"{number:>4} {kind:<14}{result.outcome:<13}{result.message[:70]}", flush=True)
            if kind.startswith("kill"):
                wait_until(lambda: bool(processes.dead()), _DYING)
                processes.restart_dead()
                wait_until(tasks.server_is_ready, STARTUP_TIMEOUT)
            samples.append(usage(processes.pids()))

    if (kept := len(recorded_runs())) != args.tasks:
        soak.problems.append(f"{args.tasks} tasks have left {kept} records.")
    rows = list(growth(samples))
    for name, resource, warm, last in rows:
        print(f"{name:<10}{resource:<10}{warm:>7.0f} after the warm-up,{last:>7.0f} at the end")
        if last - warm > SLACK[resource]:
            soak.problems.append(f"The {resource} of {name} grew from {warm:.0f} to {last:.0f}.")
    minutes, endings = (time.monotonic() - began) / 60, dict(sorted(soak.endings.items()))
    print(*(f"{count:>4} {ending}" for ending, count in endings.items()), sep="\n")
    print(f"{args.tasks} tasks in {minutes:.0f} min; the longest took {soak.longest:.0f} s.")
    print(*soak.problems or ["No hang, no lost record, no growth."], sep="\n")
    if args.json:
        figures = {"endings": endings, "problems": soak.problems, "samples": samples}
        write_atomically(args.json, json.dumps({"format_version": 1, **figures}).encode())
    if not soak.problems:
        shutil.rmtree(home)
    return int(bool(soak.problems))
