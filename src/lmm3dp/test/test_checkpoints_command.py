"""`checkpoints`, when a file of a checkpoint or of the history is damaged."""

import shutil

import pytest

from lmm3dp import cli
from lmm3dp.paths import SHIPPED_CHECKPOINT, checkpoint_folder
from lmm3dp_core.checkpoints import LINEAGE_FILE
from lmm3dp_perception.scene_reader import READER_FILE
from lmm3dp_perception.weights import POLICY_FILE


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    return shutil.copytree(SHIPPED_CHECKPOINT, tmp_path / "mine")


@pytest.mark.parametrize("name", [POLICY_FILE, READER_FILE, LINEAGE_FILE])
def test_a_checkpoint_with_any_file_cut_short_is_not_made_current(mine, name, capsys):
    (mine / name).write_bytes((mine / name).read_bytes()[:-9])
    assert cli.main(["checkpoints", "use", str(mine)]) == 1
    assert name in capsys.readouterr().err
    assert checkpoint_folder() == SHIPPED_CHECKPOINT


def test_a_damaged_history_names_a_cure_that_works_and_loses_nothing(mine, tmp_path, capsys):
    history = tmp_path / "checkpoints" / "history.json"
    history.parent.mkdir()
    history.write_text('{"entries": [')
    assert cli.main(["checkpoints"]) == 1
    assert "checkpoints use DIR" in capsys.readouterr().err
    assert cli.main(["checkpoints", "use", str(mine)]) == 0
    assert checkpoint_folder() == mine
    assert [each.read_text() for each in history.parent.glob("*.unread")] == ['{"entries": [']
