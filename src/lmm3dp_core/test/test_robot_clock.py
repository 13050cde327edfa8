import pytest

from lmm3dp_core.robot_clock import FROZEN, TICK, RobotClock


class Wall:
    time = 100.0

    def __call__(self):
        return self.time


def passed(gaps, then=0.0):
    """A clock that has heard ticks this far apart, and the time that it says has passed."""
    wall = Wall()
    clock = RobotClock(wall)
    start = clock.now()
    for gap in gaps:
        wall.time += gap
        clock.tick()
    wall.time += then
    return clock, clock.now() - start


def test_a_real_robots_time_is_the_walls():
    clock, seconds = passed([], then=3)
    assert seconds == 3
    assert clock.advice("Check the driver.") == "Check the driver."


@pytest.mark.parametrize("gap", [TICK, 0.5, FROZEN - 1])
def test_it_keeps_to_the_simulators_pace(gap):
    clock, seconds = passed([0] + [gap] * 10)
    assert seconds == pytest.approx(10 * TICK)
    assert "driver" not in clock.advice("Check the driver.")


def test_it_never_outruns_the_wall():
    assert passed([0.001] * 100)[1] == pytest.approx(0.1)


def test_a_frozen_simulator_is_waited_for_within_a_bound():
    clock, seconds = passed([0], then=FROZEN + 2)
    assert seconds == pytest.approx(2 + TICK)
    assert "stood still" in clock.advice("Check the driver.")
    clock.tick()
    assert not clock.frozen
    assert passed([0, FROZEN + 2])[1] == pytest.approx(seconds)
