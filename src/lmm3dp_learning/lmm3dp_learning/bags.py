"""Reads a ROS bag as one demonstration. Only the images at its keyframes are ever held."""

import math
import shlex
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from lmm3dp_cameras.calibration import Placement
from lmm3dp_cameras.images import MILLIMETRE
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import cause_of
from lmm3dp_core.observation import Observation
from lmm3dp_core.settings import HAND_CAMERA, Settings
from lmm3dp_learning.bag_cameras import Camera, Shared, find_topics
from lmm3dp_learning.bag_files import Bag, Unusable, open_bag
from lmm3dp_learning.bag_frames import Frames
from lmm3dp_learning.bag_joints import Joints
from lmm3dp_learning.demonstration import Demonstration, Step
from lmm3dp_learning.hand_path import Track
from lmm3dp_learning.keyframes import find_keyframes
from lmm3dp_learning.physics import Inspection, Take, depth_factors
from lmm3dp_learning.replay import Replay
from lmm3dp_learning.simulated_bag import on_simulated_time
from lmm3dp_learning.topic_map import TopicMap

_OUTLASTS = 2.0  # seconds


def read_bag(
    path: Path,
    instruction: str,
    settings: Settings,
    topics: TopicMap,
    calibration: Mapping[str, Placement] | None = None,
) -> Take:
    """`calibration` places cameras, whatever the bag's own transforms say."""
    try:
        with open_bag(path) as bag:
            return _Reading(on_simulated_time(bag), settings, topics, calibration or {}).take(
                instruction
            )
    except (Unusable, Lmm3dpError) as error:
        cause = error.message.rstrip(".") if isinstance(error, Lmm3dpError) else error
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"Cannot use the bag {path}: {cause}.") from error
    except Exception as error:  # rosbags passes on whatever its storage raises
        reindex = f"Try `rosbag reindex {shlex.quote(str(path))}`"
        cure = reindex if path.suffix == ".bag" else "Record it again"
        problem = f"The bag {path} is cut off or damaged ({cause_of(error)}). {cure}."
        raise Lmm3dpError(ErrorCode.BAD_FILE, problem) from error


class _Reading:
    def __init__(
        self, bag: Bag, settings: Settings, topics: TopicMap, placements: Mapping[str, Placement]
    ) -> None:
        self._settings = settings
        self._notes: list[str] = []
        if not topics.cameras:
            raise Unusable("this robot has no cameras, which a demonstration needs")
        for name, camera in topics.cameras.items():
            find_topics(bag, name, camera)
        joints = Joints(bag, topics.joint_states, settings.robot, self._notes)
        track = _with_forces_and_marks(joints, bag, topics)
        try:
            self._keyframes = find_keyframes(track, settings.robot)
        except ValueError as error:
            raise Unusable(error) from error
        self._notes += (each.doubt for each in self._keyframes if each.doubt)
        self._replay, frames = Replay(track, settings.robot), Frames(bag, topics.transforms)
        shared = Shared(bag, settings, frames, joints.clock, self._replay, self._notes)
        # The hand's comes first, as its images tell best whether they are late or wrongly stamped.
        cameras = {
            name: Camera(name, topics.cameras[name], placements.get(name), shared)
            for name in sorted(topics.cameras, key=lambda name: name != HAND_CAMERA)
        }
        self._cameras = [cameras[name] for name in topics.cameras]
        for one, other in combinations(self._cameras, 2):
            if one.optical_frame == other.optical_frame and {one.name, other.name} - {*placements}:
                raise Unusable(
                    f"the {one.name} and {other.name} cameras share the frame name "
                    f"{one.optical_frame!r}, so no transform tells them apart. Give each driver a "
                    "camera_name of its own, or give calibration:=FILE"
                )
        if (late := min(each.last_time for each in self._cameras) - track.times[-1]) > _OUTLASTS:
            self._notes.append(
                f"the joint states end {late:.0f} s before the images, so moves may be lost"
            )

    def take(self, instruction: str) -> Take:
        robot, cell = self._settings.robot, self._settings.cameras
        scales = {name: camera.depth_scale for name, camera in cell.items()}
        shown = self._shown(instruction, scales)
        inspection = Inspection(shown, robot)
        if inspection.findings and (factors := depth_factors(shown, robot)):
            right = {name: scales.get(name, MILLIMETRE) * by for name, by in factors.items()}
            rescaled = self._shown(instruction, scales | right)
            if not (again := Inspection(rescaled, robot)).findings:
                shown, inspection = rescaled, again
                self._notes += (
                    f"the {name} camera's depth fits the scene only with depth_scale: {scale:g}, "
                    "so that is used. Put it in that camera's settings, for tasks too"
                    for name, scale in right.items()
                )
        if inspection.refusal:
            raise Unusable(". Also, ".join([inspection.refusal, *dict.fromkeys(self._notes)]))
        return Take(shown, (*dict.fromkeys(self._notes), *inspection.doubts))

    def _shown(self, instruction: str, scales: Mapping[str, float]) -> Demonstration:
        steps = []
        for number, found in enumerate(self._keyframes):
            frames = {
                each.name: each.frame(found.seen_at, number, scales.get(each.name, MILLIMETRE))
                for each in self._cameras
            }
            steps.append(
                Step(Observation(frames, self._replay.state(found.seen_at)), found.keyframe)
            )
        return Demonstration(instruction, tuple(steps))


def _with_forces_and_marks(joints: Joints, bag: Bag, topics: TopicMap) -> Track:
    """Both go by the time of recording, as a mark has no stamp."""
    if topics.wrench in bag.kinds:
        bag.require([topics.wrench], ("WrenchStamped",), "force")
    readings = [
        (at / 1e9, math.hypot(each.wrench.force.x, each.wrench.force.y, each.wrench.force.z))
        for _, at, each in bag.read([topics.wrench])
    ]
    recorded, sizes = np.array(readings or [(0, 0)]).T
    forces = np.interp(joints.track.times, joints.clock.at(recorded), np.nan_to_num(sizes))
    marks = joints.clock.at(np.array([at / 1e9 for _, at, _ in bag.read([topics.marks])]))
    return replace(joints.track, forces=forces, marks=tuple(marks.tolist()))
