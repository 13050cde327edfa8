import json

import pytest

from lmm3dp import graph
from lmm3dp_core.errors import Lmm3dpError


def reflex_given_to_the_driver(tmp_path, text):
    (config := tmp_path / "cell.yaml").write_text(text)
    given = {"robot": "franka", "robot_ip": "127.0.0.1", "nodes": "arm", "config": str(config)}
    (driver,) = graph.drivers(graph.resolve(given))
    return json.loads(driver.arguments["reflex"] or "null")


def test_a_cell_changes_one_threshold_or_leaves_the_robots_own(tmp_path):
    reflex = reflex_given_to_the_driver(tmp_path, "robot: {reflex: {force: 25}}")
    assert (reflex["force"], reflex["moment"], len(reflex["joint_torques"])) == (25, 35, 7)
    assert reflex_given_to_the_driver(tmp_path, "robot: {reflex: null}") is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("motion: {contact_stop_force: 30}", "raise robot.reflex.force to 45"),
        ("robot: {reflex: {force: .nan}}", "force"),
        ("robot: {reflex: {force: 4000}}", "force"),
        ("robot: {reflex: {joint_torques: [30]}}", "joint_torques"),
    ],
)
def test_thresholds_that_cannot_be_right_are_refused(tmp_path, text, said):
    with pytest.raises(Lmm3dpError, match=said):
        reflex_given_to_the_driver(tmp_path, text)
