import numpy as np
import pytest

from lmm3dp_sim.pace import Pace


def seconds_for(shares, moving=True):
    rests = []
    pace = Pace(lambda: sum(rests), rests.append)
    for share in shares:
        pace.rest(moving, share)
    return sum(rests)


def test_it_runs_in_real_time_up_to_where_a_guard_stops_the_arm():
    assert seconds_for(np.linspace(0, 0.4, 100)) == pytest.approx(1)
    assert seconds_for(np.linspace(0, 1, 100), moving=False) == pytest.approx(1)


@pytest.mark.parametrize("steps", [5, 50])
def test_a_late_guard_gets_seconds_to_forestall_the_reflex(steps):
    assert seconds_for(np.linspace(0.45, 1, steps)) == pytest.approx(3, abs=0.02)


def test_a_force_that_chatters_is_waited_for_once():
    assert seconds_for([0.3, 0.9] * 50) < 3.5
