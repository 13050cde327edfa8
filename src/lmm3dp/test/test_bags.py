"""Ordinary bags come in true. Of a bad one, what is certain is corrected, and the rest is named."""

import os
import re
import signal
import struct
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml

from bag_maker import START, header, make
from lmm3dp import cli
from lmm3dp.teaching.collection import Collection
from lmm3dp_cameras.calibration import OPTICAL_IN_LINK, Placement, save_calibration
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_learning.bags import read_bag
from lmm3dp_learning.demonstration import load_demonstration
from lmm3dp_learning.scratch import scratch_folder, sweep
from lmm3dp_learning.topic_map import topic_map
from table_take import (
    CELL,
    COLOR_IN_LINK,
    HEIGHT,
    LENGTH,
    LINKS,
    ROBOT,
    WIDTH,
    changed,
    errors,
    finger_at,
    joint_state,
    joints_at,
    link_at,
    pick,
    stamped,
    transform,
    with_fields,
    write,
)

PLACED = {name: Placement(pose.position, pose.rotation) for name, pose in LINKS.items()}
TIMES = np.arange(0.01, LENGTH, 0.1)
ELSEWHERE = LINKS["front"].translated([0, 0.05, 0])


def read(bag, calibration=None, cell=CELL):
    return read_bag(bag, "lift it", cell, topic_map(cell), calibration)


def assert_true(shown, within=0.012):
    assert max((found := errors(shown)).values()) < within, found


def packed(each):
    image = each.message
    if image.encoding == "rgb8":
        pixels, lead = image.data.reshape(HEIGHT, WIDTH, 3)[..., ::-1], b""
        suffix, form = "compressed", "rgb8; png compressed bgr8"
    else:
        pixels, lead = image.data.view("<u2").reshape(HEIGHT, WIDTH), struct.pack("<iff", 0, 0, 0)
        suffix, form = "compressedDepth", "16UC1; compressedDepth png"
    data = np.frombuffer(lead + cv2.imencode(".png", pixels)[1].tobytes(), np.uint8)
    message = make("sensor_msgs/CompressedImage", image.header, form, data)
    return replace(each, topic=f"{each.topic}/{suffix}", message=message)


def ahead(part, lead):
    return changed(pick(), part, lambda each: stamped(each, START + each.time + lead(each.time)))


def without(part, start=0, end=LENGTH, sent=None):
    return changed(sent or pick(), part, lambda each: None if start <= each.time < end else each)


def fingers(scale):
    def change(each):
        return with_fields(each, position=each.message.position * np.r_[[1] * 7, scale, scale])

    return changed(pick(), "joint_states", change)


def true_fingers():
    names, topic = ROBOT.finger_joints, "/gripper/joint_states"
    return [joint_state(time, names, [finger_at(time)] * 2, topic) for time in TIMES]


def also(parent, child, pose):
    return [transform(parent, child, pose, time, "/tf") for time in TIMES]


def placed(name, pose):
    def change(each):
        is_it = each.message.transforms[0].child_frame_id == f"{name}_link"
        return transform(CELL.mount(name), f"{name}_link", pose) if is_it else each

    return changed(pick(), "tf_static", change)


def simulated(each):
    """At half speed, and paused for three seconds on the way."""
    return replace(stamped(each, 5 + each.time), delay=each.time + 3 * (each.time > 2))


def wrist_in_the_base():
    hands = [(time, link_at("wrist", time) @ LINKS["wrist"].inverse()) for time in TIMES]
    return [
        *changed(
            pick(),
            "tf",
            lambda e: e if e.message.transforms[0].header.frame_id != ROBOT.hand_frame else None,
        ),
        *(transform("world", ROBOT.hand_frame, hand, time, "/tf") for time, hand in hands),
        *(
            transform("world", "wrist_link", hand @ LINKS["wrist"], time, "/tf")
            for time, hand in hands
        ),
    ]


def frozen(part):
    first = {each.topic: each.message for each in reversed(pick())}
    return changed(
        pick(),
        part,
        lambda each: stamped(replace(each, message=first[each.topic]), START + each.time),
    )


def called_aligned(each):
    if "info" in each.topic:
        return None
    topic = each.topic.replace("depth/image_rect_raw", "aligned_depth_to_color/image_raw")
    frame = each.message.header.frame_id.replace("depth", "color")
    return replace(with_fields(each, header=header(START + each.time, frame)), topic=topic)


ORDINARY = {
    "plain": pick,
    "compressed": lambda: changed(pick(), "image_raw", packed),
    "unaligned depth": lambda: pick(aligned=False),
    "lens distortion": lambda: pick(bend=-0.25),
    "simulated time": lambda: changed(pick(), "", simulated),
    "no stamps": lambda: changed(pick(), "", lambda each: stamped(each, 0)),
    "slow images": lambda: changed(pick(), "camera", lambda each: replace(each, delay=0.9)),
    "frames lost at rest": lambda: without("wrist", 5.1, 5.5),
    "a transform on both topics": lambda: [
        *pick(),
        *also(ROBOT.base_frame, "front_link", LINKS["front"]),
    ],
    "the wrist camera in a moving frame": wrist_in_the_base,
    "a D405's topic": lambda: changed(
        pick(), "wrist/color", lambda e: replace(e, topic=e.topic.replace("_raw", "_rect_raw"))
    ),
    "one finger": lambda: changed(
        pick(), "joint", lambda e: with_fields(e, name=e.message.name[:8])
    ),
}
CORRECTED = {
    "a clock ahead": (lambda: ahead("wrist", lambda _: 1), "wrist camera's stamps .* 1.00 s ahead"),
    "a clock a little behind": (lambda: ahead("wrist", lambda _: -0.4), "0.40 s behind.*corrected"),
    "a clock of its own": (lambda: ahead("front", lambda _: -90), "front camera's stamps"),
    "a clock that jumps": (lambda: ahead("wrist", lambda time: 2 * (time > 4)), "2.00 s ahead"),
    "colour's clock alone": (lambda: ahead("wrist/color", lambda _: 3), "3.00 s ahead"),
    "the arm's clock": (lambda: ahead("joint", lambda _: 7), "7.00 s behind"),
    "the arm's clock jumps": (lambda: ahead("joint", lambda time: -3 * (time > 4)), "clock jumps"),
    "tenths of a millimetre": (lambda: pick(counts=(1000, 10_000)), "wrist.*depth_scale: 0.0001,"),
    "centimetres": (lambda: pick(counts=(100, 1000)), "front.*depth_scale: 0.01,"),
    "quarters, in both": (lambda: pick(counts=(4000, 4000)), "front.*depth_scale: 0.00025,"),
    "fingers on another topic": (lambda: fingers(0) + true_fingers(), "fingers stuck.*/gripper/"),
    "fingers stuck open": (
        lambda: (
            changed(
                pick(),
                "joint",
                lambda e: with_fields(e, position=np.r_[e.message.position[:7], 0.04, 0.04]),
            )
            + true_fingers()
        ),
        "fingers stuck",
    ),
    "the whole gap in each finger": (lambda: fingers(2), "halved"),
    "a publisher of defaults": (
        lambda: [*pick(), *(joint_state(time, ROBOT.joints, np.zeros(7)) for time in TIMES)],
        "the arm's joints stuck",
    ),
}
DOUBTFUL = {
    "unaligned depth, unsaid": (
        lambda: changed(pick(aligned=False), "/depth/", called_aligned),
        "aligned to its colour",
    ),
    "fingers at zero": (lambda: fingers(0), "fingers are at exactly 0"),
    "lost frames": (lambda: without("front", 4.1, 5.9), "front camera has lost frames"),
    "lost joint states": (lambda: without("joint", 3.6, 5), "joint states are lost"),
    "stale joint states": (
        lambda: changed(
            pick(),
            "joint",
            lambda e: (
                joint_state(e.time, ROBOT.joints + ROBOT.finger_joints, [*joints_at(0), 0.04, 0.04])
                if e.time < 2
                else e
            ),
        ),
        "jumps faster than the arm can at 2.0 s",
    ),
    "joint states that end": (lambda: without("joint", 5.4), "end 2 s before the images"),
    "a frozen front camera": (lambda: frozen("front/"), "front camera's image is frozen"),
    "3 cm too high": (
        lambda: placed("front", LINKS["front"].translated([0, 0, 0.03])),
        "disagree by 3. mm",
    ),
    "a placeholder": (
        lambda: placed("front", LINKS["front"].translated([-1, 1.5, 0])),
        "looks away",
    ),
}
REFUSED = {
    "depth in an odd unit": (lambda: pick(counts=(1000, 1500)), "clouds.*disagree.*depth_scale"),
    "depth out of reach": (lambda: pick(counts=(1000, 30_000)), "wrist camera sees nothing"),
    "empty depth": (lambda: pick(counts=(1e-9, 1000)), "front camera's depth is empty"),
    "a camera that drops out": (lambda: without("wrist", 2), "wrist camera has lost frames"),
    "a frozen wrist camera": (lambda: frozen("wrist/"), "disagree|frozen"),
    "shared frames": (lambda: pick(prefixes=("camera", "camera")), "share the frame name"),
    "one topic for two cameras": (
        lambda: [
            *pick(),
            *(
                replace(e, topic=e.topic.replace("wrist", "front"))
                for e in pick()
                if "wrist" in e.topic
            ),
        ],
        "two cameras publish on",
    ),
    "two publishers of a joint": (
        lambda: [
            *pick(),
            *(joint_state(time, ROBOT.joints + ROBOT.finger_joints, np.zeros(9)) for time in TIMES),
        ],
        "two publishers give panda_joint1",
    ),
    "two publishers of a finger": (
        lambda: [
            *pick(),
            *(
                joint_state(time, ROBOT.joints + ROBOT.finger_joints, [*joints_at(time), 0, 0])
                for time in TIMES
            ),
        ],
        "two publishers give panda_finger",
    ),
    "a second robot": (
        lambda: [
            *pick(),
            *(joint_state(time, ROBOT.joints, joints_at(time) + 0.5) for time in TIMES),
        ],
        "two publishers give panda_joint1",
    ),
    "degrees": (
        lambda: changed(
            pick(), "joint", lambda e: with_fields(e, position=np.degrees(e.message.position))
        ),
        "radians",
    ),
    "/tf against /tf_static": (
        lambda: [*pick(), *also(ROBOT.base_frame, "front_link", ELSEWHERE)],
        "front_link in panda_link0, 50 mm",
    ),
    "two on /tf_static": (
        lambda: [*pick(), transform(ROBOT.base_frame, "front_link", ELSEWHERE)],
        "two publishers",
    ),
    "two on /tf": (
        lambda: [
            *without("tf_static"),
            *(
                replace(each, topic="/tf", time=time + 0.05)
                for each in pick()
                if "tf" in each.topic
                for time in TIMES[::4]
            ),
            *also(ROBOT.base_frame, "front_link", ELSEWHERE),
        ],
        "two publishers",
    ),
    "two parents": (
        lambda: [
            *pick(),
            transform(ROBOT.base_frame, "front_color_optical_frame", ELSEWHERE @ COLOR_IN_LINK),
        ],
        "two publishers",
    ),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_bag_comes_in_true_and_without_a_warning(kind, tmp_path):
    take = read(write(tmp_path / "bag", ORDINARY[kind]()))
    assert_true(take.demonstration)
    assert take.notes == ()


@pytest.mark.parametrize("kind", CORRECTED)
def test_what_is_certain_is_corrected_and_told(kind, tmp_path):
    spoilt, words = CORRECTED[kind]
    take = read(write(tmp_path / "bag", spoilt()))
    assert_true(take.demonstration)
    assert re.search(words, "\n".join(take.notes)), take.notes


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_what_is_in_doubt_is_named(kind, tmp_path):
    spoilt, words = DOUBTFUL[kind]
    notes = read(write(tmp_path / "bag", spoilt())).notes
    assert re.search(words, "\n".join(notes)), notes


@pytest.mark.parametrize("kind", REFUSED)
def test_what_cannot_be_right_is_refused_by_name(kind, tmp_path):
    spoilt, words = REFUSED[kind]
    with pytest.raises(Lmm3dpError, match=f"Cannot use the bag.*({words})"):
        read(write(tmp_path / "bag", spoilt()))


def test_a_cameras_depth_scale_is_taken_from_the_settings(tmp_path):
    d405 = CELL.cameras["wrist"].model_copy(update={"depth_scale": 0.0001})
    cell = CELL.model_copy(update={"cameras": CELL.cameras | {"wrist": d405}})
    take = read(write(tmp_path / "bag", pick(counts=(1000, 10_000))), cell=cell)
    assert_true(take.demonstration)
    assert take.notes == ()


@pytest.mark.parametrize("kind", ["two parents", "/tf against /tf_static", "shared frames"])
def test_a_calibration_file_overrules_the_bags_transforms(kind, tmp_path):
    assert_true(read(write(tmp_path / "bag", REFUSED[kind][0]()), PLACED).demonstration)


def test_a_calibration_file_needs_no_transforms_and_says_what_it_assumes(tmp_path):
    to_lens = COLOR_IN_LINK @ OPTICAL_IN_LINK.inverse()
    lenses = {
        name: Placement((pose @ to_lens).position, pose.rotation) for name, pose in LINKS.items()
    }
    take = read(write(tmp_path / "bag", without("tf_static")), lenses)
    assert_true(take.demonstration)
    assert "lens is on its body" in take.notes[0]


@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
def test_a_reindexed_bag_comes_in(compression, tmp_path):
    index = write(tmp_path / "bag", pick(), compression) / "metadata.yaml"
    document = yaml.safe_load(index.read_text())
    spoilt = {"storage_identifier": "", "relative_file_paths": ["old/name_0.mcap"]}
    document["rosbag2_bagfile_information"] |= spoilt
    index.write_text(yaml.safe_dump(document))
    assert_true(read(index.parent).demonstration)


def test_a_bag_in_parts_comes_in_only_whole(tmp_path):
    bag = tmp_path / "bag"
    bag.mkdir()
    for number, part in enumerate([without("", 4), without("", 0, 4)]):
        (file,) = write(tmp_path / str(number), part).glob("*.mcap")
        file.rename(bag / f"bag_{number}.mcap")
    listed = {"relative_file_paths": ["bag_0.mcap", "bag_1.mcap"]}
    (bag / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": listed}))
    assert_true(read(bag).demonstration)
    (bag / "bag_1.mcap").unlink()
    with pytest.raises(Lmm3dpError, match="some are missing"):
        read(bag)


class TestImport:
    @pytest.fixture(autouse=True)
    def home(self, tmp_path, monkeypatch):
        monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "home"))
        monkeypatch.chdir(tmp_path)

    def imported(self, words):
        assert cli.main(["import", *words.split()]) == 0
        (folder,) = Collection("lift").folders()
        return load_demonstration(folder)

    def test_a_ros_1_bag_comes_in(self, tmp_path):
        write(tmp_path / "monday.bag", pick(bend=-0.25))
        assert_true(self.imported("lift --from ."))

    @pytest.mark.parametrize(
        "words",
        [
            "lift --from bag calibration:=cell.yaml",
            "calibration:=cell.yaml lift --from bag",
            "--from bag calibration:=cell.yaml lift",
        ],
    )
    def test_the_words_come_in_any_order(self, words, tmp_path, capsys):
        write(tmp_path / "bag", placed("front", ELSEWHERE))
        save_calibration(tmp_path / "cell.yaml", LINKS, dict.fromkeys(LINKS, 0))
        assert_true(self.imported(words))
        assert (
            "Warning: the front camera's pose is the calibration file's" in capsys.readouterr().err
        )

    def test_one_easy_handeye2_file_places_its_camera(self, tmp_path):
        write(tmp_path / "bag", placed("front", ELSEWHERE))
        pose = LINKS["front"] @ COLOR_IN_LINK
        parameters = {
            "calibration_type": "eye_on_base",
            "robot_base_frame": ROBOT.base_frame,
            "tracking_base_frame": "camera_color_optical_frame",
        }
        parts = {"translation": pose.position.tolist(), "rotation": pose.xyzw.tolist()}
        numbers = {part: dict(zip("xyzw", each, strict=False)) for part, each in parts.items()}
        text = yaml.safe_dump({"parameters": parameters, "transform": numbers})
        (tmp_path / "eob.calib").write_text(text)
        assert_true(self.imported("lift --from bag calibration:=eob.calib"))

    def test_what_a_killed_import_left_goes_and_what_is_in_use_stays(self, tmp_path):
        root, killed = (
            Collection("lift").root,
            (
                "import os, pathlib, sys\n"
                "from lmm3dp_learning.scratch import scratch_folder\n"
                "with scratch_folder(pathlib.Path(sys.argv[1])) as folder:\n"
                "    (folder / '000').mkdir()\n"
                "    os.kill(os.getpid(), 9)\n"
            ),
        )
        paths = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        ended = subprocess.run([sys.executable, "-c", killed, root], env=paths, timeout=60)
        assert (ended.returncode, len(list(root.iterdir()))) == (-signal.SIGKILL, 1)
        (root / ".partial-of-an-old-release" / "000").mkdir(parents=True)
        write(tmp_path / "bag", pick())
        self.imported("lift --from bag")
        assert not list(root.glob(".*"))
        with scratch_folder(root) as in_use:
            (in_use / "bag").mkdir()
            sweep(root)
            assert (in_use / "bag").exists()
