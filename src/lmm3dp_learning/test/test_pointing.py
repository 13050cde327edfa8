"""What the browser's source asks of the arm when a move is refused, or nobody is watching."""

from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import HAND_DOWN, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_learning.teleop.pointing import Pointing

HAND = Pose(np.array([0.4, 0, 0.3]), HAND_DOWN)
ERRAND = [Keyframe(HAND.translated([0, 0, -down]), True, down == 0.1) for down in (0.1, 0.2)]


class Take:
    def __init__(self):
        self.watched, self.sight = True, SimpleNamespace(cloud=SimpleNamespace(points=None))
        lookout = SimpleNamespace(since=lambda _: self.sight, problem="It is unplugged.")
        self.feed = SimpleNamespace(time=0.0, hand=HAND, keys="")
        self.source = Pointing(lookout, lambda: self.watched)
        self.wishes = self.source.perform(self.feed)
        next(self.wishes)

    def first_move(self):
        self.source.send(ERRAND)
        return next(self.wishes).move

    def rests(self):
        return not any(wish.move or wish.pose for wish in islice(self.wishes, 5))


def test_a_refused_move_ends_its_errand_and_not_the_take():
    take = Take()
    move = take.first_move()
    with pytest.raises(Lmm3dpError, match="still on its way"):
        take.source.send(ERRAND)
    move.ended, move.refusal = True, "No way."
    assert take.rests()
    assert take.source.refusal == "No way."
    assert take.first_move().keyframe is ERRAND[0]


def test_the_next_move_waits_for_images_of_the_rest_but_not_for_ever():
    take = Take()
    take.first_move().ended, take.sight = True, None
    assert take.rests()
    take.feed.time += 60
    with pytest.raises(Lmm3dpError, match="unplugged"):
        next(take.wishes)


@pytest.mark.parametrize("by_drag", [False, True])
def test_the_hand_stops_for_good_when_the_page_goes(by_drag):
    take = Take()
    if by_drag:
        take.source.drag(HAND.position + 0.2)
    assert next(take.wishes).pose if by_drag else take.first_move()
    take.watched = False
    assert take.rests()
    take.watched = True
    assert take.rests()


def test_stop_ends_the_take_between_two_moves_too():
    take = Take()
    take.first_move().ended = True
    take.source.stop()
    with pytest.raises(Lmm3dpError, match="CANCELLED"):
        next(take.wishes)
