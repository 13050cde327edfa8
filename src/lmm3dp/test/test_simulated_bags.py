"""A take from a simulator that a busy machine has stalled."""

from dataclasses import replace

import numpy as np
import pytest

from bag_maker import START, header, make
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.robot_clock import SIMULATED_TIME, TICK
from lmm3dp_learning.bags import read_bag
from lmm3dp_learning.topic_map import topic_map
from table_take import CELL, LENGTH, Sent, errors, pick, stamped, write


def stalled(sent):
    """Three seconds are lost after every 0.7."""
    walls = [each.time + 3 * ((each.time + 0.05) // 0.7) for each in sent]
    return [
        replace(stamped(each, START + wall), time=wall)
        for each, wall in zip(sent, walls, strict=True)
    ]


def tick(time):
    simulated = header(time).stamp
    message = make("sensor_msgs/TimeReference", header(START + time), simulated, "simulator")
    return Sent(time, SIMULATED_TIME, message)


def read(path, sent):
    return read_bag(write(path, sent), "lift it", CELL, topic_map(CELL))


def test_its_stalls_are_neither_gaps_nor_pauses(tmp_path):
    with pytest.raises(Lmm3dpError, match="gaps"):
        read(tmp_path / "no ticks", stalled(pick()))
    take = read(tmp_path / "slow", stalled([*pick(), *map(tick, np.arange(0, LENGTH, TICK))]))
    smooth = read(tmp_path / "fast", pick()).demonstration
    assert not take.notes
    assert max(errors(take.demonstration).values()) < 0.012
    for step, expected in zip(take.demonstration.steps, smooth.steps, strict=True):
        assert step.keyframe.pose.distance_to(expected.keyframe.pose) < 0.003
