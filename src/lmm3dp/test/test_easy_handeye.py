import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmm3dp.paths import SETTINGS
from lmm3dp_cameras.calibration import OPTICAL_IN_LINK, check_writable, link_poses, load_calibration
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.settings import load_settings

CELL = load_settings(SETTINGS)
FRONT = Pose.from_xyzw([1.25, 0, 0.75], [-0.342, 0, 0.9397, 0])
WRIST = Pose.from_xyzw([0.055, 0, 0], [0.6428, 0, 0.766, 0])
COLOR_IN_LINK = OPTICAL_IN_LINK.translated([0, 0.015, 0])
HAND_IN = {
    "panda_hand": Pose.from_xyzw([0, 0, 0]),
    "panda_hand_tcp": Pose.from_xyzw([0, 0, -0.1034]),
    "panda_link8": Pose(np.zeros(3), Rotation.from_euler("z", -45, degrees=True)),
}
FILE = """parameters:
  name: {name}
  calibration_type: {kind}
  robot_base_frame: panda_link0
  robot_effector_frame: {effector}
  tracking_base_frame: {frame}
  tracking_marker_frame: marker
  freehand_robot_movement: true
  move_group_namespace: /
  move_group: manipulator
transform:
  translation: {{x: {0}, y: {1}, z: {2}}}
  rotation: {{x: {3}, y: {4}, z: {5}, w: {6}}}
"""


def save(path, kind, frame, pose, effector="panda_link8"):
    words = {"name": path.stem, "kind": kind, "frame": frame, "effector": effector}
    path.write_text(FILE.format(*pose.position, *pose.xyzw, **words))
    return path


@pytest.mark.parametrize("effector", HAND_IN)
@pytest.mark.parametrize(
    ("frame", "in_link"),
    [
        ("camera_link", Pose.from_xyzw([0, 0, 0])),
        ("camera_color_optical_frame", COLOR_IN_LINK),
        ("camera_depth_optical_frame", OPTICAL_IN_LINK),
    ],
)
def test_a_folder_of_them_places_the_links(effector, frame, in_link, tmp_path):
    save(tmp_path / "a.calib", "eye_on_base", frame, FRONT @ in_link)
    save(tmp_path / "b.calib", "eye_in_hand", frame, HAND_IN[effector] @ WRIST @ in_link, effector)
    tree = {f"{name}_color_optical_frame": (f"{name}_link", COLOR_IN_LINK) for name in CELL.cameras}
    placements = load_calibration(tmp_path, CELL)
    links = link_poses(placements, tree)
    for name, pose in (("front", FRONT), ("wrist", WRIST)):
        assert links[name].distance_to(pose) + links[name].angle_to(pose) < 1e-6
    assert (link_poses(placements, {}) is None) == ("color" in frame)


def test_of_several_still_cameras_it_must_name_one(tmp_path):
    cell = CELL.model_copy(update={"cameras": CELL.cameras | {"side": CELL.cameras["front"]}})
    named = save(tmp_path / "side_eob.calib", "eye_on_base", "camera_link", FRONT)
    assert list(load_calibration(named, cell, whole=False)) == ["side"]
    with pytest.raises(Lmm3dpError, match="has one of front, side"):
        load_calibration(save(tmp_path / "x.calib", "eye_on_base", "camera_link", FRONT), cell)


def test_what_cannot_be_used_is_named_and_never_written_over(tmp_path):
    file = tmp_path / "a.calib"
    for frame, effector, problem in [
        ("camera_link", "panda_hand", "front camera is missing"),
        ("camera_link", "tool0", "'tool0'.*panda_hand"),
        ("camera_color_optical_frame", "panda_hand", "does not point along the fingers"),
    ]:
        with pytest.raises(Lmm3dpError, match=f"BAD_CALIBRATION.*{problem}"):
            load_calibration(save(file, "eye_in_hand", frame, WRIST, effector), CELL)
    for name in "ab":
        save(tmp_path / f"{name}.calib", "eye_on_base", "camera_link", FRONT)
    with pytest.raises(Lmm3dpError, match="second calibration of the front camera"):
        load_calibration(tmp_path, CELL)
    with pytest.raises(Lmm3dpError, match="easy_handeye2's to write"):
        check_writable(file)
