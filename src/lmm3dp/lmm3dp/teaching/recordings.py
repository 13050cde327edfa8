"""Where the takes of one sentence are made, and how each is kept."""

import argparse
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path

import numpy as np

from lmm3dp import graph
from lmm3dp.launch_arguments import bad_argument, kitchen_folder_of, resolve_private, settings_of
from lmm3dp.paths import checkpoint_folder
from lmm3dp.private_domain import private_domain
from lmm3dp.processes import running
from lmm3dp.teaching.collection import Collection
from lmm3dp.teaching.importing import given_calibration, print_notes
from lmm3dp.teaching.options import given_arguments
from lmm3dp_core.checkpoints import LINEAGE_FILE, Lineage
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.files import cause_of, portable
from lmm3dp_core.kitchen_folder import FIRST_KITCHEN
from lmm3dp_core.ros import spinning_node
from lmm3dp_core.seeds import seed_for
from lmm3dp_learning.bags import read_bag
from lmm3dp_learning.demonstration import load_outline
from lmm3dp_learning.review import pattern
from lmm3dp_learning.ros.cell import Cell
from lmm3dp_learning.scratch import scratch_folder
from lmm3dp_learning.teleop.desk import Kept
from lmm3dp_learning.topic_map import topic_map


class Recordings:
    def __init__(self, collection: Collection, args: argparse.Namespace) -> None:
        self.collection, self._args, given = collection, args, given_arguments(args)
        self.sentence, self._arguments = collection.sentence(args.say), graph.resolve(given)
        self.attached = args.attach or self._arguments["robot"] != "sim"
        if not self.attached:
            self._arguments = resolve_private(given) | {"nodes": "arm"}
        self.settings, self.seed = settings_of(self._arguments), self._arguments["seed"]
        self.checkpoint = self._arguments["checkpoint"]  # empty for the current one
        if not self.settings.cameras:
            raise bad_argument("This robot has no cameras, which a demonstration needs.")
        # The running graph publishes the file that it was started with, which may be another.
        self._placed = given_calibration(self._arguments) if given.get("calibration") else {}

    def tally(self) -> str:
        return f"{self.collection.root} holds {len(self.shown())} of {self.sentence!r}."

    def shown(self) -> list[Path]:
        folders = self.collection.folders()
        return [each for each in folders if load_outline(each).instruction == self.sentence]

    def unlearnt(self) -> list[Path]:
        """Only these count towards --demos."""
        kitchen = kitchen_folder_of(self._arguments)
        lineage = checkpoint_folder(self.checkpoint, kitchen) / LINEAGE_FILE
        learnt = Lineage.load(lineage).folders if lineage.exists() else ()
        return [folder for folder in self.shown() if portable(folder) not in learnt]

    @contextmanager
    def domain(self) -> Iterator[None]:
        """Within it, nodes find the running graph, or else only each other."""
        if self.attached:
            os.environ.update(graph.environment(self._arguments))
            yield
        else:
            graph.check_startable(self._arguments)
            with private_domain():
                yield

    @contextmanager
    def cell(self, **changes: str) -> Iterator[Cell]:
        """The running graph's; or a new simulator's, with these launch arguments changed."""
        with ExitStack() as stack:
            if not self.attached:
                arguments = self._arguments | changes
                if not arguments["scenario"]:
                    arguments["scenario"] = stack.enter_context(self._scene(int(arguments["seed"])))
                stack.enter_context(running(graph.nodes(arguments)))
            yield Cell(stack.enter_context(spinning_node("lmm3dp_record")), self.settings)

    def _scene(self, seed: int) -> AbstractContextManager[str]:
        from lmm3dp.teaching.scenes import chore_scenario
        from lmm3dp_sim.scenario import scenario_file

        kitchen = self.collection.kitchen or FIRST_KITCHEN
        scenario = chore_scenario(kitchen, self.collection.name, self.sentence, seed)
        return scenario_file(scenario) if scenario else nullcontext("")

    @contextmanager
    def bag(self) -> Iterator[Path]:
        with scratch_folder(self.collection.root) as scratch:
            yield scratch / "bag"

    def keep(self, bag: Path, number: int) -> Kept:
        if kept := self._args.keep_bags:  # first, so that it outlives a refusal
            target = kept / f"{self.collection.name}-{datetime.now():%Y%m%d-%H%M%S-%f}"
            try:
                kept.mkdir(parents=True, exist_ok=True)
                bag = Path(shutil.move(bag, target))
            except OSError as error:
                shutil.rmtree(target, ignore_errors=True)
                print(
                    f"BAD_FILE: Cannot keep the bag as {target}: {cause_of(error)}.",
                    file=sys.stderr,
                )
        try:
            topics = topic_map(self.settings)
            take = read_bag(bag, self.sentence, self.settings, topics, self._placed)
        except Lmm3dpError as error:
            if kept:
                raise
            cause = error.message.replace(f"bag {bag}", "recording")  # that path is about to go
            raise Lmm3dpError(error.code, cause) from error
        folder = self.collection.add(take.demonstration)
        wanted = max(number, self._args.demos)
        print(f"{number} of {wanted}, {folder}: {pattern(load_outline(folder))}", flush=True)
        print_notes(take)
        return Kept(folder, take.notes)


def demonstration_seed(*parts: int | str) -> int:
    return int(np.random.SeedSequence(seed_for("demonstration", *parts)).generate_state(1)[0])
