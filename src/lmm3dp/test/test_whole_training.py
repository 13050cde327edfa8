import pytest

from lmm3dp import whole_training
from lmm3dp.paths import SHIPPED_CHECKPOINT
from lmm3dp.training_stages import Stages
from lmm3dp.whole_training import add_shipped_specialists
from lmm3dp_core.repertoire import specialist_for
from lmm3dp_core.specialists import Specialty
from lmm3dp_perception.weights import POLICY_FILE, Weights


def test_a_finished_stage_is_skipped_only_by_the_same_unfinished_training(tmp_path):
    Stages(tmp_path, "a recipe").finish("reader")
    resumed = Stages(tmp_path, "a recipe")
    assert resumed.has_finished("reader")
    assert not resumed.has_finished("policy")
    assert not Stages(tmp_path, "another recipe").has_finished("reader")
    resumed.forget()
    assert not Stages(tmp_path, "a recipe").has_finished("reader")


@pytest.mark.slow
def test_a_shipped_specialist_is_taught_anew_and_keeps_its_wordings(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(home := tmp_path / "home"))
    shipped = specialist_for(SHIPPED_CHECKPOINT, "wipe up the spill")
    monkeypatch.setattr(whole_training, "specialists_of", lambda _: [shipped])
    monkeypatch.setattr(whole_training, "_TAKES", 2)
    monkeypatch.setattr(whole_training, "_SPECIALIST_STEPS", 2)
    (out := tmp_path / "out").mkdir()
    (out / POLICY_FILE).write_bytes((SHIPPED_CHECKPOINT / POLICY_FILE).read_bytes())

    add_shipped_specialists(out, None)

    own = specialist_for(out, "wipe up the spill")
    assert own == out / "skills" / "wipe"
    assert "mop up the spill" in (own / "skill.yaml").read_text()
    assert Weights(own / POLICY_FILE).digest != Weights(shipped / POLICY_FILE).digest
    assert Specialty.of(own).folders == ()
    assert not list((home / "checkpoints").iterdir())
