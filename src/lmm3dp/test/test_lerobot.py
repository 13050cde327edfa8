"""Data sets go to LeRobot and come from it. $LMM3DP_LEROBOT_PYTHON names a Python that has it."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import table_take
from lmm3dp import cli
from lmm3dp.teaching.collection import Collection
from lmm3dp_cameras.calibration import OPTICAL_IN_LINK, save_calibration
from lmm3dp_learning.bags import read_bag
from lmm3dp_learning.demonstration import load_demonstration
from lmm3dp_learning.topic_map import topic_map
from table_take import CELL, COLOR_IN_LINK, FOCAL, HEIGHT, LINKS, WIDTH, errors, pick, write

HERE, LEROBOT = Path(__file__).parent, os.environ.get("LMM3DP_LEROBOT_PYTHON")
# As LeRobot 0.7.1 wrote it in `test_what_lerobot_writes_now_comes_in`: AV1, and depth in HEVC.
THEIRS = HERE / "lerobot_v3"
FRONT = "observation.images.front"
needs_lerobot = pytest.mark.skipif(not LEROBOT, reason="LMM3DP_LEROBOT_PYTHON is not set")


@pytest.fixture
def lmm3dp(capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)

    def run(words, status=0):
        ended, said = cli.main(words.split()), "".join(capsys.readouterr())
        assert ended == status, said
        return said

    return run


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    bag = write(tmp_path_factory.mktemp("lerobot") / "bag", pick())
    return read_bag(bag, "lift it", CELL, topic_map(CELL)).demonstration


@pytest.fixture
def shown(lmm3dp, take):
    return load_demonstration(Collection("lift").add(take))


@pytest.fixture
def described(lmm3dp):
    """The words that say what LeRobot has no place for."""
    lens = f"intrinsics: [{FOCAL}, {FOCAL}, {(WIDTH - 1) / 2}, {(HEIGHT - 1) / 2}]"
    text = f"Cameras:\r\n  front: {{{lens}, color: observation.images.top}}\r\n  wrist: {{{lens}}}"
    Path("features.yaml").write_text(text, "utf-8-sig")
    links = {name: pose @ COLOR_IN_LINK @ OPTICAL_IN_LINK.inverse() for name, pose in LINKS.items()}
    save_calibration(Path("cell.yaml"), links, dict.fromkeys(links, 0))
    return "--features features.yaml calibration:=cell.yaml"


def in_lerobot(*words):
    script = Path(table_take.__file__).with_name("lerobot_side.py")
    environment = {"HOME": str(Path.cwd()), "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    subprocess.run([LEROBOT, script, *words], env=environment, check=True, timeout=300)


@pytest.mark.parametrize("option", ["", "--keyframes"])
def test_an_export_comes_back_as_it_was(lmm3dp, shown, option):
    lmm3dp(f"export lift --to lerobot --out set {option}")
    assert "Warning" not in lmm3dp("import back --from set")
    (back,) = map(load_demonstration, Collection("back").folders())
    assert back.instruction == "lift it"
    for got, step in zip(back.steps, shown.steps, strict=True):
        here, there = got.keyframe, step.keyframe
        assert here.pose.distance_to(there.pose) + here.pose.angle_to(there.pose) < 1e-5
        assert (here.gripper_open, here.avoid_collisions) == (
            there.gripper_open,
            there.avoid_collisions,
        )
        assert np.allclose(got.observation.robot.joints, step.observation.robot.joints, atol=1e-6)
        for name, frame in step.observation.frames.items():
            view = got.observation.frames[name]
            assert np.array_equal(view.depth, frame.depth)
            assert np.array_equal(view.intrinsics, frame.intrinsics)
            assert view.pose.distance_to(frame.pose) + view.pose.angle_to(frame.pose) < 1e-5
            assert np.abs(view.color - frame.color.astype(int)).mean() <= (0 if option else 4)
    if option:
        assert (back.timeline, back.videos) == (None, {})
    else:
        assert np.allclose(
            back.timeline.joints, shown.timeline.at(back.timeline.times).joints, atol=0.01
        )
        assert len(list(back.videos["wrist"].frames())) == len(back.timeline) == 160


def test_version_1_is_exported_as_keyframes_and_nothing_is_overwritten(lmm3dp):
    assert "has no video" in lmm3dp(f"export {HERE / 'pick_v1'} --out set")
    assert json.loads(Path("set/meta/info.json").read_text())["total_frames"] == 3
    assert "set is not empty" in lmm3dp(f"export {HERE / 'pick_v1'} --out set", 1)
    assert "holds no demonstration" in lmm3dp("export wipe --out other", 1)


def test_a_failed_export_leaves_nothing(lmm3dp, shown):
    cut = {name: replace(video, mp4=video.mp4[:99]) for name, video in shown.videos.items()}
    folder = Collection("lift").add(replace(shown, videos=cut))
    assert f"Cannot export {folder}: the video is cut off" in lmm3dp("export lift --out a/set", 1)
    assert list(Path("a").iterdir()) == []


def test_a_time_far_outside_the_take_is_not_filled_with_frames(lmm3dp, shown):
    *steps, last = shown.steps
    late = replace(shown.timeline, times=np.r_[shown.timeline.times[:-1], 3000])
    Collection("seen").add(replace(shown, steps=(*steps, replace(last, seen_at=3000))))
    Collection("ended").add(replace(shown, timeline=late))
    assert "times do not fit" in lmm3dp("export seen --out set", 1)
    assert "samples in 3000 s" in lmm3dp("export ended --out set", 1)


def assert_both_episodes_are_true(lmm3dp, root, described):
    said = lmm3dp(f"import lift --from {root} {described}")
    assert "episode 1: 3 keyframes" in said
    both = list(map(load_demonstration, Collection("lift").folders()))
    assert [(each.instruction, len(each.timeline)) for each in both] == [
        ("lift it", 160),
        ("raise it", 153),
    ]
    for each in both:
        found = errors(each)
        assert found["keyframes"] < 0.005
        assert found["cloud"] < 0.025  # its colours, which tell the truth, are lossy
        for step in each.steps:
            view = step.observation.frames["wrist"]
            ray = np.linalg.solve(view.intrinsics, [WIDTH // 2, HEIGHT // 2, 1])
            assert abs(view.pose.apply(ray * view.depth[HEIGHT // 2, WIDTH // 2])[2]) < 0.003


def test_what_lerobot_wrote_comes_in(lmm3dp, described):
    assert_both_episodes_are_true(lmm3dp, THEIRS, described)


def test_all_that_is_missing_is_named_at_once(lmm3dp, shown):
    lmm3dp("export lift --out set --keyframes --no-depth")
    said = lmm3dp("import back --from set", 1)
    assert f"lacks the front camera's depth ({FRONT}_depth); the wrist camera's depth" in said
    said = lmm3dp(f"import back --from {THEIRS}", 1)
    for part in ("front camera's colour", "wrist camera's intrinsics", "wrist camera's pose"):
        assert part in said
    assert "wrist camera's depth" not in said


@pytest.mark.parametrize(
    ("line", "said"), [("force: wrensh", "lacks the force"), ("gripper_range: [1, 1]", "when shut")]
)
def test_a_slip_in_the_features_file_is_not_passed_over(lmm3dp, described, line, said):
    with Path("features.yaml").open("a") as file:
        file.write(f"\n{line}")
    assert said in lmm3dp(f"import lift --from {THEIRS} {described}", 1)


def replaced(old, new):
    return lambda data: data.replace(old, new)


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("meta/info.json", replaced(b"v3.0", b"v3.1"), "format v3.1 needs a newer lmm3dp"),
        ("meta/info.json", replaced(b"v3.0", b"v2.1"), "convert_dataset_v21_to_v30"),
        ("meta/info.json", lambda data: data[:99], "meta/info.json is damaged (Invalid JSON"),
        ("meta/info.json", replaced(b'"data/', b'"../data/'), "is not in it"),
        ("meta/info.json", replaced(b":03d", b":9999999999d"), "no pattern of paths"),
        ("meta/info.json", replaced(b'episodes": 2', b'episodes": 3'), "lists 2 of its 3"),
        ("meta/episodes/*/*", lambda data: data[:-9], "file-000.parquet is cut off"),
        ("data/*/*", lambda data: data[:-9], "file-000.parquet is cut off"),
        ("videos/*top_depth/*/*", lambda data: data[:999], "file-000.mp4: the video is cut off"),
    ],
)
def test_a_damaged_or_newer_data_set_is_named(lmm3dp, described, file, damage, cause):
    (path,) = Path(shutil.copytree(THEIRS, "set")).glob(file)
    path.write_bytes(damage(path.read_bytes()))
    said = lmm3dp(f"import lift --from set {described}", 1)
    assert said.startswith("BAD_FILE")
    assert cause in said
    assert Collection("lift").folders() == []


@pytest.mark.parametrize(("key", "cause"), [("joints", "seven joints"), ("gripper", "in metres")])
def test_a_state_in_other_units_is_refused(lmm3dp, shown, key, cause):
    lmm3dp("export lift --out set --keyframes")
    Path("features.yaml").write_text(f"{key}: action")
    assert cause in lmm3dp("import back --from set --features features.yaml", 1)


@needs_lerobot
@pytest.mark.parametrize("option", ["", "--keyframes"])
def test_lerobots_loader_opens_an_export(lmm3dp, shown, option):
    Collection("lift").add(replace(shown, instruction="raise it"))
    lmm3dp(f"export lift --out set {option}")
    in_lerobot("read", "set", "read.npz")
    read = np.load("read.npz")
    rows = np.flatnonzero(read["keyframe.seen"])
    assert read["task"][rows].tolist() == ["lift it"] * 3 + ["raise it"] * 3
    for row, step in zip(rows, shown.steps * 2, strict=True):
        frame = step.observation.frames["front"]
        assert np.abs(255 * read[FRONT][row].transpose(1, 2, 0) - frame.color).mean() < 4
        assert np.allclose(read[f"{FRONT}_depth"][row, 0] / 1000, frame.depth)
        assert np.allclose(read["observation.state"][row, :7], step.observation.robot.joints)
        if option:
            assert np.allclose(read["action"][row, :3], step.keyframe.pose.position)
        else:
            assert np.array_equal(read["action"][row], read["observation.state"][row + 1])


@needs_lerobot
def test_what_lerobot_writes_now_comes_in(lmm3dp, described):
    times = np.arange(160) / 20
    states = [[*table_take.joints_at(time), 2 * table_take.finger_at(time)] for time in times]
    columns = {"observation.state": np.array(states, np.float32)}
    for name, key in (("front", "top"), ("wrist", "wrist")):
        for suffix, counts, kind in (("", None, "u1"), ("_depth", 1000, "<u2")):
            poses = (table_take.link_at(name, time) @ COLOR_IN_LINK for time in times)
            sent = (
                next(table_take.sensor(time, "", "", pose, FOCAL, 0.0, counts))
                for time, pose in zip(times, poses, strict=True)
            )
            pixels = [each.message.data.view(kind).reshape(HEIGHT, WIDTH, -1) for each in sent]
            columns[f"observation.images.{key}{suffix}"] = np.array(pixels)
    np.savez("columns.npz", **columns)
    in_lerobot("write", "theirs", "columns.npz")
    assert_both_episodes_are_true(lmm3dp, "theirs", described)
