import os
import socket
from pathlib import Path

import pytest

from lmm3dp import graph
from lmm3dp.private_domain import FIRST_PORT, PORTS_PER_DOMAIN, private_domain
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_sim.catalogue import kitchens


@pytest.mark.parametrize(
    ("assignment", "problem"),
    [
        ("sead:=1", "unknown launch argument 'sead'; choose from: checkpoint"),
        ("seed=1", "name:=value"),
        ("seed:=-1", "whole number"),
        ("seed:=1.5", "whole number"),
        ("robot:=ur5", "unknown robot 'ur5'"),
        ("kitchen:=third", "first, second"),
        ("kitchen:=second scenario:=mine.yaml", "not both"),
        ("planner:=gpt", "lmm, offline"),
        ("config:=nowhere.yaml", "nowhere.yaml"),
    ],
)
def test_a_bad_argument_is_named(assignment, problem):
    with pytest.raises(Lmm3dpError, match=problem):
        graph.resolve(graph.parse(assignment.split()))


def test_every_kitchen_can_be_launched():
    assert graph.ARGUMENTS["kitchen"].choices == tuple(kitchens())


def test_the_nodes_get_absolute_paths_and_a_drawn_seed():
    simulator, *others = graph.nodes(graph.resolve({"scenario": "mine.yaml", "model": "4"}))
    assert simulator.parameters["scenario"] == str(Path.cwd() / "mine.yaml")
    assert simulator.parameters["seed"].isdecimal()
    assert others[-1].parameters["model"] == "4"
    assert not any({"scenario", "seed"} & node.parameters.keys() for node in others)


def test_discovery_widens_only_on_request(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.delenv("LMM3DP_DISCOVERY_RANGE", raising=False)
    assert graph.environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    monkeypatch.setenv("LMM3DP_DISCOVERY_RANGE", "SUBNET")
    assert graph.environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "SUBNET"
    with private_domain():
        assert graph.environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert os.environ["LMM3DP_DISCOVERY_RANGE"] == "SUBNET"


def test_a_private_domain_is_neither_claimed_nor_in_use():
    with socket.socket(type=socket.SOCK_DGRAM) as participant:
        with private_domain():
            first = os.environ.pop("ROS_DOMAIN_ID")
            with private_domain():
                assert os.environ["ROS_DOMAIN_ID"] != first
            participant.bind(("127.0.0.1", FIRST_PORT + PORTS_PER_DOMAIN * int(first) + 10))
        with private_domain():
            assert os.environ["ROS_DOMAIN_ID"] != first
