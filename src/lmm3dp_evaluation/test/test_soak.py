import numpy as np
import pytest

from lmm3dp_evaluation.soak import KILLS, VICTIMS, Soak, growth


@pytest.mark.parametrize("count", [200, 1000, 10_000])
def test_nodes_are_killed_throughout_and_each_is_spared_for_half(count):
    kinds = list(Soak(None, None, np.random.default_rng(0)).kinds(count))
    assert len(kinds) == count
    assert sum(kind.startswith("kill") for kind in kinds) <= KILLS
    for tenth in np.array_split(kinds, 10):
        assert any(kind.startswith("kill") for kind in tenth)
    for half, victims in zip(np.array_split(kinds, 2), VICTIMS, strict=True):
        assert {kind.split()[1] for kind in half if kind.startswith("kill")} == set(victims)


def test_a_restart_does_not_hide_a_leak():
    def life(pid, tasks):
        return [{"pid": pid, "megabytes": 100 + n, "threads": 5, "files": 9} for n in range(tasks)]

    samples = [{"policy": each} for each in life(1, 10) + life(2, 200) + life(3, 40)]
    grown = {resource: last - warm for _, resource, warm, last in growth(samples)}
    assert grown == {"megabytes": 100, "threads": 0, "files": 0}
