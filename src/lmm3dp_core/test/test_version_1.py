"""Settings, lineage and history as the first release stored them. They must always open."""

from pathlib import Path

import numpy as np
import pytest

from lmm3dp_core.checkpoints import Lineage, current_checkpoint, load_history, save_history
from lmm3dp_core.kitchen_folder import kitchen_folder
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import load_settings

READY = np.array([0, -1, 0, -3, 0, 2, 1]) * np.pi / 4
HISTORY = """{"format_version": 1, "entries": [
  {"folder": "/elsewhere/trained", "skill": ""},
  {"folder": "checkpoints/click-12ab34cd", "skill": "click"}]}"""


def test_settings_mean_the_panda():
    settings = load_settings(Path(__file__).with_name("settings_v1.yaml"))
    tcp = RobotModel(settings.robot).tcp_pose(READY)
    assert tcp.position == pytest.approx([0.3069, 0, 0.4869], abs=2e-4)
    states = [settings.robot.state(settings.robot.home, gap) for gap in (0.002, 0.075, 0.076)]
    assert [(each.holding, each.gripper_open) for each in states] == [
        (False, False),
        (True, False),
        (False, True),
    ]
    assert list(settings.cameras) == ["front", "wrist"]


@pytest.mark.parametrize(
    ("scripted", "kitchen", "environments"),
    [(10, "null", ("first", "second")), (5, '"Second"', ("second",)), (0, "null", ())],
)
def test_a_lineage_keeps_its_kitchens(scripted, kitchen, environments, tmp_path):
    path = tmp_path / "trained_on.json"
    path.write_text(
        f'{{"format_version": 1, "scripted": {scripted}, "kitchen": {kitchen}, "folders": ["a"]}}'
    )
    lineage = Lineage.load(path)
    assert lineage == Lineage(scripted=scripted, environments=environments, folders=("a",))
    lineage.save(path)
    assert Lineage.load(path) == lineage


def test_a_history_is_current_in_both_toy_kitchens(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "history.json").write_text(HISTORY)
    for kitchen in (None, kitchen_folder("first"), kitchen_folder("second")):
        assert current_checkpoint(Path(), kitchen) == tmp_path / "checkpoints" / "click-12ab34cd"
    history = load_history()
    save_history(*history)
    assert [entry.skill for entry in history] == ["", "click"]
    assert load_history() == history
