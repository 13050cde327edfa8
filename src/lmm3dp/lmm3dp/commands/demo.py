"""Run one task in the simulated kitchen, through the whole node graph, and leave a video."""

import argparse
import re
import sys
from datetime import datetime
from pathlib import Path

from lmm3dp import graph
from lmm3dp.demo_plan import DemoPlan, plan_demo
from lmm3dp.launch_arguments import bad_argument, resolve_private, settings_of
from lmm3dp.private_domain import private_domain
from lmm3dp.processes import running
from lmm3dp.ros import filming, print_result, read_true_scene, send_task, wait_for_graph
from lmm3dp_core.files import user_home
from lmm3dp_core.ros import STARTUP_TIMEOUT, spinning_node
from lmm3dp_core.signals import interrupt_once
from lmm3dp_planner.retention import Retention
from lmm3dp_planner.task import checked_instruction
from lmm3dp_sim.judge import unmet
from lmm3dp_sim.scenario import scenario_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="instruction | name:=value",
        help='by default "Wash the pineapple."',
    )
    parser.epilog, parser.formatter_class = graph.help_text(), argparse.RawTextHelpFormatter


def run(args: argparse.Namespace) -> int:
    assignments = [word for word in args.words if re.match(r"[\w-]+:?=", word)]
    words = [word for word in args.words if word not in assignments]
    arguments = resolve_private(graph.parse(assignments))
    plan = plan_demo(
        " ".join(words) if words else None,
        Path(arguments["scenario"]) if arguments["scenario"] else None,
        int(arguments["seed"]),
        arguments["kitchen"],
    )
    checked_instruction(plan.instruction)
    graph.check_startable(arguments)
    if not settings_of(arguments).cameras:
        raise bad_argument("These settings have no cameras, which a task needs.")
    video = user_home() / "videos" / f"{datetime.now():%Y%m%d-%H%M%S}-{arguments['seed']}.mp4"
    print(graph.greeting(arguments), flush=True)
    interrupt_once()
    with private_domain(), scenario_file(plan.scene) as scene:
        try:
            return _perform(plan, arguments | {"scenario": scene}, video)
        finally:
            if video.exists():
                print(f"Video: {video}", flush=True)
                Retention(settings_of(arguments).runs.max_megabytes).prune()


def _perform(plan: DemoPlan, arguments: dict[str, str], video: Path) -> int:
    camera = next(iter(settings_of(arguments).cameras.values()))
    with running(graph.nodes(arguments)) as died, spinning_node("lmm3dp_demo") as node:
        client = wait_for_graph(node, STARTUP_TIMEOUT, died)
        print(f"Task: {plan.instruction!r}", flush=True)
        with filming(node, camera, video):
            result = send_task(client, plan.instruction, died)
            print_result(result)
            scene = read_true_scene(node)
    if plan.expect is None:
        print("Not judged: no scenario has this instruction.")
        return 0
    if problems := unmet(plan.expect, scene, len(result.steps), result.outcome):
        print(f"The judge disagrees: {'; '.join(problems)}.", file=sys.stderr)
        return 1
    print("The judge agrees.")
    return 0
