"""The browser's source: a click sends the hand there, and keys or a drag jog it."""

import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import replace

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose, nearest_twin
from lmm3dp_core.motion import Keyframe
from lmm3dp_learning.teleop.keyboard import Keyboard, jogged
from lmm3dp_learning.teleop.lookout import Lookout, Sight
from lmm3dp_learning.teleop.source import Feed, Move, Wish, Wishes

_PATIENCE = 30.0  # for the cameras
_SETTLED = 0.4  # a jog's last step is over by then
_AT_REST = 0.002


class Pointing:
    """`send`, `drag` and `stop` are for other threads."""

    help = f"Use the page. Or, here: {Keyboard.help}"
    drives = True

    def __init__(self, lookout: Lookout, watched: Callable[[], bool]) -> None:
        self._lookout, self._watched = lookout, watched
        self._errand: list[Keyframe] = []
        self._dragged: deque[Array] = deque(maxlen=1)
        self._stopped, self._moved_at = False, 0.0
        self.target: Pose | None = None
        self.errands = 0  # that have ended
        self.refusal = ""  # why the latest errand ended early

    @property
    def busy(self) -> bool:
        return bool(self._errand)

    def send(self, keyframes: list[Keyframe]) -> None:
        if self.busy:
            raise Lmm3dpError(ErrorCode.BUSY, "The hand is still on its way. Wait, or press Stop.")
        self.refusal, self._errand = "", keyframes

    def drag(self, position: Array) -> None:
        self._dragged.append(position)

    def stop(self) -> None:
        """Ends the take, even if /stop does not answer."""
        self._stopped = True

    def perform(self, feed: Feed) -> Wishes:
        self._stopped, self._errand, self.refusal = False, [], ""
        self._moved_at = time.monotonic()
        try:
            for wish in self._wishes(feed):
                if self._stopped:
                    raise Lmm3dpError(ErrorCode.CANCELLED, "Stop was pressed.")
                yield wish
        finally:
            self._errand, self.target = [], None

    def _wishes(self, feed: Feed) -> Wishes:
        self._dragged.clear()
        aim: Pose | None = None
        rested, dragged = feed.hand, False
        while True:
            if self._errand:
                self.refusal = yield from self._run_errand(feed, settle=aim is not None)
                self._errand, aim, rested = [], None, feed.hand
                self.errands += 1
                self._dragged.clear()
            if self._dragged:
                aim, dragged = Pose(self._dragged.pop(), (aim or feed.hand).rotation), True
            # A drag may be far ahead of the hand, and a key never is.
            if dragged and (feed.keys or not self._watched()):
                aim, dragged = None, False
            if feed.keys:
                aim = jogged(aim or feed.hand, feed.hand, feed.keys)
            if rested.distance_to(feed.hand) > _AT_REST:
                rested, self._moved_at = feed.hand, time.monotonic()
            self.target = aim
            yield Wish(aim)

    def _run_errand(self, feed: Feed, settle: bool) -> Generator[Wish, None, str]:
        """Each move starts from a rest that the cameras have seen: the take needs those images."""
        gone = "The page was closed or hidden, so the hand has stopped."
        still_from = time.monotonic() + _SETTLED if settle else self._moved_at
        sight = yield from self._rest(feed, still_from)
        for keyframe in self._errand:
            if not keyframe.avoid_collisions:  # the executor may have taken the twin
                rotation = nearest_twin(keyframe.pose.rotation, feed.hand.rotation)
                keyframe = replace(keyframe, pose=Pose(keyframe.pose.position, rotation))
            if not sight:
                return gone
            move, self.target = Move(keyframe, sight.cloud.points), keyframe.pose
            while not move.ended:
                if not self._watched():
                    return gone
                yield Wish(move=move)
            self._moved_at = time.monotonic()
            if move.refusal:
                return move.refusal
            sight = yield from self._rest(feed, self._moved_at)
        return ""

    def _rest(self, feed: Feed, since: float) -> Generator[Wish, None, Sight | None]:
        began = feed.time
        while self._watched() and not self._lookout.since(since):
            if feed.time > began + _PATIENCE:
                problem = self._lookout.problem or "The cameras send nothing. Check their drivers."
                raise Lmm3dpError(ErrorCode.CAMERA_UNAVAILABLE, problem)
            yield Wish()
        return self._lookout.since(since)
