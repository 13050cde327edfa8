"""Keeps looking through the cameras while a page shows them."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.observation import Observation
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_learning.teleop.source import Feed
from lmm3dp_perception.cloud import Cloud, build_cloud

_PAUSE, _LAST_LOOK = 0.25, 30.0
_KEPT = 8  # a click names the picture that it was made in, which may be a few behind


@dataclass(frozen=True, eq=False)
class Sight:
    number: int
    began: float  # its images are later than this
    observation: Observation
    cloud: Cloud


class Lookout:
    def __init__(self, settings: Settings, wanted: Callable[[], bool]) -> None:
        self._workspace, self._robot = settings.workspace, RobotModel(settings.robot)
        self._wanted, self._count, self._hurry = wanted, 0, Event()
        self._sights: deque[Sight] = deque(maxlen=_KEPT)
        self.feed: Feed | None = None
        self.problem = ""  # with the latest look

    @property
    def latest(self) -> Sight | None:
        return next(reversed(self._sights.copy()), None)

    def numbered(self, number: int) -> Sight | None:
        return next((each for each in self._sights.copy() if each.number == number), None)

    def since(self, moment: float) -> Sight | None:
        """The latest, if it is that new."""
        if (sight := self.latest) and sight.began >= moment:
            return sight
        self._hurry.set()
        return None

    @contextmanager
    def watching(self, feed: Feed) -> Iterator[None]:
        done = Event()
        thread = Thread(target=self._watch, args=(feed, done), daemon=True)
        self.feed = feed
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join(_LAST_LOOK)
            self._sights.clear()
            self.feed, self.problem = None, ""

    def _watch(self, feed: Feed, done: Event) -> None:
        while not done.is_set():
            if self._wanted():
                self._look(feed)
            self._hurry.wait(_PAUSE)
            self._hurry.clear()

    def _look(self, feed: Feed) -> None:
        began = time.monotonic()
        try:
            observation = feed.observe()
            cloud = build_cloud(observation, self._workspace, self._robot)
        except Lmm3dpError as error:
            self.problem = str(error)
            return
        self._count, self.problem = self._count + 1, ""
        self._sights.append(Sight(self._count, began, observation, cloud))
