"""Lessons and run records, when they grow large, are renamed, or meet a full disk."""

import json
import sqlite3

import pytest

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.files import MAX_YAML_BYTES
from lmm3dp_planner.journal import EVENTS_FILE, recorded_runs, runs_folder
from lmm3dp_planner.memory import Memory, new_lesson
from lmm3dp_planner.retention import Retention
from lmm3dp_planner.run_record import find_run


def test_whatever_is_exported_can_be_imported(home, monkeypatch):
    texts = [f"{number:03}" + "\N{DUCK}" * 990 for number in range(130)]
    with Memory()._transaction() as database:
        rows = [(text, text) for text in texts]
        database.executemany("INSERT INTO lessons VALUES (NULL,?,'critique',?,'','','',0)", rows)
    export, other = home / "lessons.yaml", Memory(home / "other.sqlite")
    Memory().export_to(export)
    assert export.stat().st_size > MAX_YAML_BYTES
    other.import_from(export)
    assert [lesson.text for lesson in other.lessons()] == texts

    monkeypatch.setattr("lmm3dp_planner.memory.MAX_EXPORT_BYTES", 1000)
    with pytest.raises(Lmm3dpError, match=r"Copy .*memory\.sqlite"):
        Memory().export_to(home / "more.yaml")


@pytest.mark.parametrize(
    ("pragma", "cure"),
    [("max_page_count = 1", "full.*free space"), ("query_only = 1", "readonly.*may write")],
)
def test_a_sound_memory_that_cannot_be_written_is_not_called_damaged(monkeypatch, pragma, cure):
    first, connect = Memory().add(new_lesson("Ducks go left.")), sqlite3.connect

    def hampered(*path, **options):
        database = connect(*path, **options)
        database.execute(f"PRAGMA {pragma}")
        return database

    monkeypatch.setattr(sqlite3, "connect", hampered)
    with pytest.raises(Lmm3dpError, match=cure) as raised:
        Memory().add(new_lesson("\N{DUCK}" * 1000))
    assert "damaged" not in raised.value.message
    assert Memory().lessons() == [first]


def test_runs_are_in_the_order_they_began_and_a_renamed_one_is_kept():
    began = {
        "a good one": "2026-10-24T09:00:00+02:00",
        "20261025-025000-000000": "2026-10-25T02:50:00+02:00",
        "20261025-021000-000000": "2026-10-25T02:10:00+01:00",  # the clocks have gone back
    }
    for name, time in reversed(began.items()):
        (runs_folder() / name).mkdir(parents=True)
        (runs_folder() / name / EVENTS_FILE).write_text(json.dumps({"time": time}) + "\n")
    renamed, older, latest = began
    assert [run.name for run in recorded_runs()] == [renamed, older, latest]
    assert find_run(None).name == latest
    Retention(1e-6).prune()
    assert [run.name for run in recorded_runs()] == [renamed, latest]
