"""Run records, their cap, and the pages made of them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from browser import browser_page, needs_browser
from lmm3dp import cli
from lmm3dp_core.errors import ErrorCode
from lmm3dp_planner.journal import EVENTS_FILE, VIDEO_FILE, Journal, new_run_folder, runs_folder
from lmm3dp_planner.retention import Retention
from lmm3dp_planner.run_record import load_run

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return tmp_path


@pytest.fixture
def run():
    """A record as format version 1 was first written."""
    return shutil.copytree(Path(__file__).parent / "run_v1", new_run_folder())


@pytest.fixture
def report(home, capsys):
    def make(*words):
        status = cli.main(["report", *map(str, words), "--out", str(home / "r.html")])
        return (home / "r.html").read_text() if status == 0 else capsys.readouterr().err

    return make


def test_version_1_opens_whole(run, report):
    page = report()
    assert not load_run(run).damage
    assert "partial" not in page
    assert (page.count("data:image/jpeg"), page.count("data:video/mp4")) == (
        len(list(run.glob("*.jpg"))),
        1,
    )
    assert "turn on the faucet" in page


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        (EVENTS_FILE, lambda data: data[:-30], "It has no end"),
        (
            EVENTS_FILE,
            lambda data: data.replace(b'"steps": [', b'"steps": \xff[', 1),
            "damaged in 1 of",
        ),
        (EVENTS_FILE, lambda data: data.partition(b"\n")[2], "Its start is missing"),
        (EVENTS_FILE, lambda data: b"", "Its start is missing"),
        ("0000.jpg", lambda data: data[:900], "1 cannot be read, first 0000.jpg"),
        (VIDEO_FILE, lambda data: b"none", f"{VIDEO_FILE} is damaged"),
    ],
)
def test_a_damaged_record_gives_a_partial_report(run, report, name, damage, said):
    (run / name).write_bytes(damage((run / name).read_bytes()))
    page = report(run.name)
    assert "This report is partial" in page
    assert said in page


def test_a_newer_or_absent_record_is_refused_by_name(run, report):
    events = run / EVENTS_FILE
    events.write_text(events.read_text().replace('"format_version": 1', '"format_version": 2'))
    assert f"{run} has format version 2" in report(run)
    assert "There is no run 'other'" in report("other")


def test_the_oldest_records_go_first_and_other_folders_stay():
    folders = [new_run_folder() for _ in range(4)]
    for folder in folders:
        Journal(folder).note("start", padding="x" * 400_000)
    (runs_folder() / "0 mine").mkdir()
    Retention(1).prune()
    assert sorted(runs_folder().iterdir()) == [runs_folder() / "0 mine", *folders[2:]]
    Retention(0.001).prune()
    assert folders[3].exists()


def test_a_record_that_cannot_be_written_does_not_end_the_task(home, monkeypatch):
    # Not caplog: where `launch` is installed, loggers do not propagate to it.
    warnings = []
    monkeypatch.setattr(
        "lmm3dp_planner.journal._log.warning", lambda *words: warnings.append(words)
    )
    (home / "runs").write_text("in the way")
    journal = Journal(new_run_folder())
    journal.begin("Wash the pineapple.", "offline")
    journal.film(np.zeros((4, 4, 3), np.uint8))
    assert [words[1:] for words in warnings] == [(journal.folder, "Not a directory")]


@needs_browser
def test_in_a_browser_words_stay_text_and_the_video_plays(run, report, home):
    events = [json.loads(line) for line in (run / EVENTS_FILE).read_text().splitlines()]
    for event in events:
        event |= {
            key: SCRIPT for key in ("instruction", "step", "objection", "phase") if key in event
        }
    (run / EVENTS_FILE).write_text("".join(json.dumps(event) + "\n" for event in events[:-1]))
    Journal(run).end("failed", ErrorCode.NO_PROGRESS, SCRIPT)
    exchange = {"role": "planner", "user": SCRIPT, "reply": {"text": SCRIPT}}
    (run / "exchanges.json").write_text(
        json.dumps({"version": 1, "model": "m", "exchanges": [exchange]})
    )
    report()
    with browser_page((home / "r.html").as_uri()) as page:
        assert page.inner_text("h1") == SCRIPT
        assert page.inner_text("h1 + *") == f"Failed: NO_PROGRESS. {SCRIPT}"
        assert page.locator("pre").filter(has_text=SCRIPT).count() == 2
        assert page.locator("script, [onerror]").count() == 0
        assert all(page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)"))
        assert page.eval_on_selector("video", "v => v.play().then(() => v.duration)") > 0


def test_an_evaluation_links_to_the_page_of_each_failed_trial(home):
    (home / "cell.yaml").write_text(
        "{instruction: grasp the milk, skill: true, objects: {duck: counter}, "
        "expect: {objects: {duck: sink}}}"
    )
    assert cli.main(["eval", str(home / "cell.yaml"), "--trials", "1"]) == 0
    (index,) = home.glob("evaluations/*/index.html")
    (trial,) = set(index.parent.glob("*.html")) - {index}
    assert f'href="./{trial.name}"' in index.read_text()
    assert "duck is" in trial.read_text()
    assert "Keyframe 0" in trial.read_text()


@pytest.mark.parametrize(
    "verb", [[], *([path.stem] for path in sorted(cli.COMMANDS.glob("[!_]*.py")))]
)
def test_help_loads_no_heavy_library(verb):
    command = [sys.executable, "-P", "-X", "importtime", "-m", "lmm3dp", *verb, "--help"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "usage: lmm3dp" in ended.stdout
    assert not loaded & {"torch", "open3d", "transformers", "viser"}
