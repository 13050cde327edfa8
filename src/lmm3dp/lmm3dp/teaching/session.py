"""Records takes over ROS until a skill has enough demonstrations."""

import argparse
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np

from lmm3dp import graph
from lmm3dp.launch_arguments import bad_argument, kitchen_folder_of, resolve_private, settings_of
from lmm3dp.paths import checkpoint_folder
from lmm3dp.private_domain import private_domain
from lmm3dp.processes import running
from lmm3dp.ros import read_true_scene
from lmm3dp.teaching.collection import Collection
from lmm3dp.teaching.importing import given_calibration, print_notes
from lmm3dp.teaching.options import given_arguments
from lmm3dp.teaching.take import record_take
from lmm3dp.teaching.terminal import ENTER, choose, single_keys
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import cause_of, portable
from lmm3dp_core.kitchen_folder import FIRST_KITCHEN
from lmm3dp_core.ros import spinning_node
from lmm3dp_core.seeds import seed_for
from lmm3dp_core.settings import Settings
from lmm3dp_core.signals import interrupt_once
from lmm3dp_learning.bags import read_bag
from lmm3dp_learning.demonstration import load_outline
from lmm3dp_learning.review import pattern
from lmm3dp_learning.ros.cell import Cell
from lmm3dp_learning.scratch import scratch_folder
from lmm3dp_learning.teleop.keyboard import Keyboard
from lmm3dp_learning.teleop.scripted import Scripted
from lmm3dp_learning.teleop.source import HandGuiding, Source
from lmm3dp_learning.topic_map import topic_map

MAX_BOTCHED = 5  # in a row, by the scripted demonstrator


def record(collection: Collection, args: argparse.Namespace) -> None:
    session = _Session(collection, args)
    interrupt_once()
    try:
        if args.scripted or args.source == "scripted":
            session.unattended()
        elif args.human:
            raise bad_argument("--human is for --scripted.")
        else:
            with _source(args, session.settings) as source, single_keys():
                session.attended(source)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Recording was interrupted. {session.tally()}")
        raise
    print(session.tally())


class _Session:
    def __init__(self, collection: Collection, args: argparse.Namespace) -> None:
        self._collection, self._args, given = collection, args, given_arguments(args)
        self._sentence, self._arguments = collection.sentence(args.say), graph.resolve(given)
        self._attached = args.attach or self._arguments["robot"] != "sim"
        if not self._attached:
            self._arguments = resolve_private(given) | {"nodes": "arm"}
        self.settings = settings_of(self._arguments)
        if not self.settings.cameras:
            raise bad_argument("This robot has no cameras, which a demonstration needs.")
        # The running graph publishes the file that it was started with, which may be another.
        self._placed = given_calibration(self._arguments) if given.get("calibration") else {}
        # Those that the checkpoint has learnt already do not count towards --demos.
        kitchen = kitchen_folder_of(self._arguments)
        lineage = checkpoint_folder(self._arguments["checkpoint"], kitchen) / LINEAGE_FILE
        learnt = Lineage.load(lineage).folders if lineage.exists() else ()
        self._earlier = sum(portable(folder) in learnt for folder in self._shown())

    def tally(self) -> str:
        return f"{self._collection.root} holds {len(self._shown())} of {self._sentence!r}."

    def attended(self, source: Source) -> None:
        while (number := self._next_number()) <= self._args.demos:
            self._arguments["seed"] = str(self._seed(self._arguments["seed"], number))
            answer = "r"
            while answer == "r":
                folder = self._attended_take(source, number)
                answer = choose(
                    "Enter: go on. r: redo it. d: drop it. q: stop here.", ENTER + "rdq"
                )
                if folder and answer in "rd":
                    print(f"Set aside: {self._collection.drop(folder)}")
            if answer == "q":
                return

    def unattended(self) -> None:
        """The demonstrator reads a twin of the simulator's world, made from the same seed."""
        from lmm3dp_evaluation.scripted import perform
        from lmm3dp_evaluation.simulator import SimulatedKitchen, demonstrate_in
        from lmm3dp_sim.judge import unmet
        from lmm3dp_sim.tasks import demonstration_scenario

        if self._attached:
            raise bad_argument("The scripted demonstrator works in a simulator of its own only.")
        kitchen = SimulatedKitchen(self._collection.kitchen or FIRST_KITCHEN)
        task, botched = kitchen.scripted_task(self._sentence), 0
        while (number := self._next_number()) <= self._args.demos:
            seed = self._seed(self._arguments["seed"], self._earlier + number, botched)
            rng = np.random.default_rng(seed)
            scenario = demonstration_scenario(task, number - 1, rng)
            try:
                steps = perform(*demonstrate_in(self.settings, task, scenario, seed), self.settings)
                source = Scripted(
                    [step.keyframe for step in steps], rng if self._args.human else None
                )
                with tempfile.NamedTemporaryFile("w", suffix=".yaml") as scene:
                    scene.write(scenario.model_dump_json(exclude_defaults=True))
                    scene.flush()
                    with (
                        self._cell(scenario=scene.name, seed=str(seed)) as cell,
                        self._bag() as bag,
                    ):
                        record_take(cell, source, topic_map(self.settings), bag, attended=False)
                        if problems := unmet(scenario.expect, read_true_scene(cell.node)):
                            raise Lmm3dpError(ErrorCode.NO_PROGRESS, "; ".join(problems))
                        self._keep(bag, number)
                botched = 0
            except Lmm3dpError as error:
                if (botched := botched + 1) == MAX_BOTCHED or error.code == ErrorCode.BAD_FILE:
                    raise
                print(f"That take is thrown away. {error}", file=sys.stderr)

    def _attended_take(self, source: Source, number: int) -> Path | None:
        with self._cell() as cell, self._bag() as bag:
            if self._attached:
                choose("Stand clear, and press Enter: the arm goes home.", ENTER)
                cell.go_home()
            ready = (
                f"Demonstration {number} of {self._args.demos}, {self._sentence!r}. Set the scene."
            )
            while choose(f"{ready} Enter: record. g: gripper.", ENTER + "g") == "g":
                cell.toggle_gripper()
            try:
                record_take(cell, source, topic_map(self.settings), bag, attended=True)
                return self._keep(bag, number)
            except Lmm3dpError as error:
                print(f"That take is not kept. {error}", file=sys.stderr, flush=True)
                return None

    def _keep(self, bag: Path, number: int) -> Path:
        if kept := self._args.keep_bags:  # first, so that it outlives a refusal
            target = kept / f"{self._collection.name}-{datetime.now():%Y%m%d-%H%M%S-%f}"
            try:
                kept.mkdir(parents=True, exist_ok=True)
                bag = Path(shutil.move(bag, target))
            except OSError as error:
                shutil.rmtree(target, ignore_errors=True)
                print(
                    f"BAD_FILE: Cannot keep the bag as {target}: {cause_of(error)}.",
                    file=sys.stderr,
                )
        take = read_bag(bag, self._sentence, self.settings, topic_map(self.settings), self._placed)
        folder = self._collection.add(take.demonstration)
        print(
            f"{number} of {self._args.demos}, {folder}: {pattern(load_outline(folder))}", flush=True
        )
        print_notes(take)
        return folder

    @contextmanager
    def _cell(self, **changes: str) -> Iterator[Cell]:
        """The running graph's, or a new simulator's."""
        with ExitStack() as stack:
            if self._attached:
                os.environ.update(graph.environment(self._arguments))
            else:
                graph.check_startable(self._arguments)
                stack.enter_context(private_domain())
                stack.enter_context(running(graph.nodes(self._arguments | changes)))
            yield Cell(stack.enter_context(spinning_node("lmm3dp_record")), self.settings)

    @contextmanager
    def _bag(self) -> Iterator[Path]:
        with scratch_folder(self._collection.root) as scratch:
            yield scratch / "bag"

    def _shown(self) -> list[Path]:
        folders = self._collection.folders()
        return [each for each in folders if load_outline(each).instruction == self._sentence]

    def _next_number(self) -> int:
        return len(self._shown()) - self._earlier + 1

    def _seed(self, *parts: int | str) -> int:
        return int(np.random.SeedSequence(seed_for("demonstration", *parts)).generate_state(1)[0])


@contextmanager
def _source(args: argparse.Namespace, settings: Settings) -> Iterator[Source]:
    if args.source == "vive":
        from lmm3dp_learning.teleop.vive import Vive, steam_vr

        with steam_vr() as read:
            yield Vive(read, math.radians(args.facing))
    elif args.source == "guide":
        yield HandGuiding()
    elif args.source == "keyboard":
        yield Keyboard()
    else:
        from lmm3dp_web.browser_view import BrowserView
        from lmm3dp_web.teaching_page import Browser

        view = BrowserView(args.port, f"Show {args.skill}", settings.robot)
        try:
            print(f"Open {view.url}", flush=True)
            yield Browser(view, settings)
        finally:
            view.stop()
