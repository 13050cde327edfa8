"""Records takes over ROS until a skill has enough demonstrations."""

import argparse
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from lmm3dp.launch_arguments import bad_argument
from lmm3dp.ros import read_true_scene
from lmm3dp.teaching.attendant import Attendant
from lmm3dp.teaching.collection import Collection
from lmm3dp.teaching.recordings import Recordings, demonstration_seed
from lmm3dp.teaching.ros_studio import RosStudio
from lmm3dp.teaching.sitting import Sitting
from lmm3dp.teaching.take import record_take
from lmm3dp.teaching.terminal import single_keys
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.kitchen_folder import FIRST_KITCHEN
from lmm3dp_core.signals import interrupt_once
from lmm3dp_learning.teleop.desk import Desk
from lmm3dp_learning.teleop.keyboard import Keyboard
from lmm3dp_learning.teleop.scripted import Scripted
from lmm3dp_learning.teleop.source import HandGuiding, Source
from lmm3dp_learning.topic_map import topic_map

MAX_BOTCHED = 5  # in a row, by the scripted demonstrator
PORT = 8081


def record(collection: Collection, args: argparse.Namespace) -> bool:
    """True if the person has gone on to train the skill in, from the page."""
    recordings, taught = Recordings(collection, args), False
    interrupt_once()
    try:
        if args.scripted or args.source == "scripted":
            _unattended(recordings, args)
        elif args.human:
            raise bad_argument("--human is for --scripted.")
        else:
            taught = _attended(recordings, args)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Recording was interrupted. {recordings.tally()}")
        raise
    print(recordings.tally())
    return taught


def _attended(recordings: Recordings, args: argparse.Namespace) -> bool:
    desk = Desk(recordings.sentence)
    with ExitStack() as stack:
        source = stack.enter_context(_device(args))
        stack.enter_context(recordings.domain())
        attendant = Attendant(desk, has_page=bool(args.port or not source))
        studio = RosStudio(recordings, attendant, source, _teach_command(recordings, args))
        if attendant.has_page:
            print(f"Open {stack.enter_context(studio.page(args.port or PORT))}", flush=True)
        stack.enter_context(single_keys())
        return Sitting(studio, attendant, args.demos).run()


def _teach_command(recordings: Recordings, args: argparse.Namespace) -> list[str]:
    """With the training's options, if this is itself a `teach`."""
    names = ("kitchen", "replay", "recipe", "steps")
    options = [f"--{name}={value}" for name in names if (value := getattr(args, name, None))]
    program = [sys.executable, "-P", "-m", "lmm3dp"]
    return [*program, "teach", recordings.collection.name, "--yes", *options, *args.arguments]


def _unattended(recordings: Recordings, args: argparse.Namespace) -> None:
    """The demonstrator reads a twin of the simulator's world, made from the same seed."""
    from lmm3dp_evaluation.scripted import perform
    from lmm3dp_evaluation.simulator import SimulatedKitchen, demonstrate_in
    from lmm3dp_sim.judge import unmet
    from lmm3dp_sim.scenario import scenario_file
    from lmm3dp_sim.tasks import demonstration_scenario

    if recordings.attached:
        raise bad_argument("The scripted demonstrator works in a simulator of its own only.")
    kitchen = SimulatedKitchen(recordings.collection.kitchen or FIRST_KITCHEN)
    task, botched, settings = kitchen.scripted_task(recordings.sentence), 0, recordings.settings
    while (number := len(recordings.unlearnt()) + 1) <= args.demos:
        seed = demonstration_seed(recordings.seed, len(recordings.shown()) + 1, botched)
        rng = np.random.default_rng(seed)
        scenario = demonstration_scenario(task, number - 1, rng)
        try:
            steps = perform(*demonstrate_in(settings, task, scenario, seed), settings)
            source = Scripted([step.keyframe for step in steps], rng if args.human else None)
            with (
                scenario_file(scenario) as scene,
                recordings.domain(),
                recordings.cell(scenario=scene, seed=str(seed)) as cell,
                recordings.bag() as bag,
            ):
                record_take(cell, source, topic_map(settings), bag, None)
                if problems := unmet(scenario.expect, read_true_scene(cell.node)):
                    raise Lmm3dpError(ErrorCode.NO_PROGRESS, "; ".join(problems))
                recordings.keep(bag, number)
            botched = 0
        except Lmm3dpError as error:
            if (botched := botched + 1) == MAX_BOTCHED or error.code == ErrorCode.BAD_FILE:
                raise
            print(f"That take is thrown away. {error}", file=sys.stderr)


@contextmanager
def _device(args: argparse.Namespace) -> Iterator[Source | None]:
    """None if the page moves the hand."""
    if args.source == "vive":
        from lmm3dp_learning.teleop.vive import Vive, steam_vr

        with steam_vr() as read:
            yield Vive(read, math.radians(args.facing))
    elif args.source == "guide":
        yield HandGuiding()
    else:
        yield Keyboard() if args.source == "keyboard" else None
