"""The `Studio` of a sitting, over ROS, and its page."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from std_srvs.srv import Trigger

from lmm3dp.teaching.attendant import Attendant
from lmm3dp.teaching.recordings import Recordings, demonstration_seed
from lmm3dp.teaching.sitting import Scene
from lmm3dp.teaching.take import record_take
from lmm3dp.teaching.training_run import TrainingRun, training_run
from lmm3dp_core.ros import STARTUP_TIMEOUT, spinning_node
from lmm3dp_core.ros.pulse import STOP
from lmm3dp_core.ros.services import DISCOVERY_TIME, link, trigger
from lmm3dp_learning.ros.cell import Cell
from lmm3dp_learning.teleop.desk import Kept, Stage
from lmm3dp_learning.teleop.source import Source
from lmm3dp_learning.topic_map import topic_map
from lmm3dp_planner.library import load_library
from lmm3dp_web.report_pages import add_report_pages
from lmm3dp_web.ros import open_site
from lmm3dp_web.site import Site
from lmm3dp_web.teaching_page import TeachingPage


class RosStudio:
    def __init__(
        self, recordings: Recordings, attendant: Attendant, source: Source | None, teach: list[str]
    ) -> None:
        """With no `source`, the page is the source. `teach` is the command that trains."""
        self._recordings, self._attendant, self._source = recordings, attendant, source
        self._teach, self._seed = teach, recordings.seed
        self.collection, self.attached = recordings.collection, recordings.attached
        self._page: TeachingPage | None = None
        self._cell: Cell | None = None

    @contextmanager
    def page(self, port: int) -> Iterator[str]:
        """Serves it, and gives its address."""
        desk, settings = self._attendant.desk, self._recordings.settings
        with self._site(port) as site:
            self._page = TeachingPage(site, desk, settings, drives=not self._source)
            self._source = self._source or self._page.pointing
            try:
                yield site.url
            finally:
                self._page.close(self._recordings.tally())

    def unlearnt(self) -> list[Path]:
        return self._recordings.unlearnt()

    def new_layout(self, number: int) -> None:
        self._seed = str(demonstration_seed(self._seed, number))

    @contextmanager
    def scene(self, with_policy: bool) -> Iterator[Scene]:
        changes = {"nodes": "arm,policy", "checkpoint": ""} if with_policy else {}
        patience = DISCOVERY_TIME if self.attached else STARTUP_TIMEOUT
        with ExitStack() as stack:
            cell = stack.enter_context(self._recordings.cell(seed=self._seed, **changes))
            if self._page:
                link(cell.node, Trigger, STOP)  # now, so that a stop does not wait for discovery
                stack.enter_context(self._page.lookout.watching(cell))
            self._cell = cell
            stack.callback(setattr, self, "_cell", None)
            yield Scene(
                cell.go_home,
                cell.toggle_gripper,
                lambda number: self._take(cell, number),
                lambda: cell.connect_policy(patience),
            )

    @contextmanager
    def training(self) -> Iterator[TrainingRun]:
        known = self.collection.name in load_library(kitchen=self.collection.kitchen).skills
        base = f"checkpoint:={self._recordings.checkpoint}"
        with training_run([*self._teach, base, *["--more"] * known]) as run:
            yield run
        if not run.problem:
            self._recordings.checkpoint = ""  # the new one is current, and the next one's base

    def _take(self, cell: Cell, number: int) -> Kept:
        assert self._source
        with self._recordings.bag() as bag:
            topics = topic_map(self._recordings.settings)
            record_take(cell, self._source, topics, bag, self._attendant)
            self._attendant.desk.begin(Stage.SAVING, "Checking and saving the take ...")
            return self._recordings.keep(bag, number)

    @contextmanager
    def _site(self, port: int) -> Iterator[Site]:
        """A graph that outlasts the takes can run tasks too."""
        if self.attached:
            with (
                spinning_node("lmm3dp_teaching_page") as node,
                open_site(node, self._recordings.settings, port, "teach", self._end_errand) as site,
            ):
                yield site
        else:
            with Site(port, self._stop, home="teach") as site:
                add_report_pages(site)
                yield site

    def _end_errand(self) -> None:
        if self._page:
            self._page.pointing.stop()

    def _stop(self) -> str:
        self._end_errand()
        cell = self._cell
        return trigger(cell.node, STOP) if cell else "No scene is set, so nothing moves."
