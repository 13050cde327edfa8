import os

import pytest

from lmm3dp.paths import SETTINGS
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import MAX_YAML_BYTES, write_atomically
from lmm3dp_core.settings import load_settings

TEXT = SETTINGS.read_text()


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("motion:", "Motion:").encode(),
        f"---\n{TEXT}\n---\n".encode(),
    ],
    ids=["bom", "utf-16", "crlf", "case", "empty documents"],
)
def test_settings_read_the_same_however_they_were_saved(tmp_path, saved):
    (tmp_path / "cell.yaml").write_bytes(saved)
    assert load_settings(tmp_path / "cell.yaml") == load_settings(SETTINGS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("grasp_force", "grasp_froce"), "unknown key 'grasp_froce'.*grasp_force"),
        (TEXT + "max_keyframes: 3\n", "'max_keyframes' is repeated"),
        (TEXT.replace("speed_scale: 0.6", "speed_scale: 60"), "motion.speed_scale"),
        (TEXT.replace("grasp_force: 40", "grasp_force: nan"), "motion.grasp_force"),
        (TEXT.replace("home: [-0.2,", "home: [-11.5,"), "home.*panda_joint1"),
        ("robot: [", "line 1"),
        ("# nothing\n", "empty"),
        ("#" * (MAX_YAML_BYTES + 1), "over the limit"),
    ],
    ids=["misspelt", "repeated", "percent", "nan", "degrees", "cut off", "empty", "huge"],
)
def test_bad_settings_are_refused_by_name(tmp_path, text, cause):
    (tmp_path / "cell.yaml").write_text(text)
    with pytest.raises(Lmm3dpError, match=f"cell.yaml.*{cause}") as raised:
        load_settings(tmp_path / "cell.yaml")
    assert raised.value.code == ErrorCode.BAD_CONFIGURATION


@pytest.mark.parametrize(
    ("metres", "millimetres", "cause"),
    [
        ("high: [0.85, 0.72, 0.42]", "high: [850, 720, 420]", "workspace.*not millimetres"),
        (
            "low: [-1, -1, -1], high: [1, 1, -0.085]",
            "low: [-1000, 600, 0], high: [1000, 1000, 1500]",
            "fixed_geometry.*not millimetres",
        ),
        ("contact_speed: 0.1 ", "contact_speed: 100 ", "motion.contact_speed"),
        ("clearance: 0.015", "clearance: 15", "motion.clearance"),
    ],
)
def test_settings_in_millimetres_are_refused(tmp_path, metres, millimetres, cause):
    (tmp_path / "cell.yaml").write_text(TEXT.replace(metres, millimetres))
    with pytest.raises(Lmm3dpError, match=cause):
        load_settings(tmp_path / "cell.yaml")


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(Lmm3dpError, match="No space"):
        write_atomically(tmp_path / "file", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"file": b"old"}
