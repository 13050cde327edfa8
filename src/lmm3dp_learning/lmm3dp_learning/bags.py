"""Reads a ROS 2 bag as one demonstration. Only the images at its keyframes are ever held."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from lmm3dp_cameras.images import to_frame
from lmm3dp_cameras.transforms import look_up
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import cause_of
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import CameraFrame, Observation, RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import HAND_CAMERA, Settings, link_frame
from lmm3dp_learning.demonstration import Demonstration, Step
from lmm3dp_learning.hand_path import Track
from lmm3dp_learning.keyframes import find_keyframes
from lmm3dp_learning.topic_map import TopicMap

BAG_INDEX, BAG_SUFFIXES = "metadata.yaml", (".mcap", ".db3")
MAX_SECONDS = 1800

_IMAGE_WINDOW, _IN_STEP, _LONGEST_GAP = 1.5, 0.1, 2.0  # seconds
_IMAGE, _INFO, _JOINTS = (
    f"sensor_msgs/msg/{name}" for name in ("Image", "CameraInfo", "JointState")
)


class _Unusable(ValueError):
    """A bag that reads well, and holds no demonstration."""


def read_bag(
    path: Path,
    instruction: str,
    settings: Settings,
    topics: TopicMap,
    calibration: Mapping[str, Pose] | None = None,
) -> Demonstration:
    """`calibration` gives each camera's link, in place of the bag's own transforms."""
    try:
        if path.is_dir() and not (path / BAG_INDEX).exists():
            raise _Unusable(f"it has no {BAG_INDEX}, so it was cut off; try `ros2 bag reindex`")
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as reader:
            bag = _Bag(reader, settings, topics, calibration or {})
            return Demonstration(instruction, tuple(bag.steps()))
    except (_Unusable, Lmm3dpError) as error:
        cause = error.message.rstrip(".") if isinstance(error, Lmm3dpError) else error
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"Cannot use the bag {path}: {cause}.") from error
    except Exception as error:  # rosbags passes on whatever its storage raises
        problem = f"The bag {path} is cut off or damaged ({cause_of(error)}). Record it again."
        raise Lmm3dpError(ErrorCode.BAD_FILE, problem) from error


class _Bag:
    def __init__(
        self, reader: AnyReader, settings: Settings, topics: TopicMap, links: Mapping[str, Pose]
    ) -> None:
        self._reader, self._settings, self._topics = reader, settings, topics
        self._check_topics()
        self._tree = {
            each.child_frame_id: (each.header.frame_id, _pose(each.transform))
            for _, message in self._read(topics.transforms)
            for each in message.transforms
        } | {link_frame(name): (settings.mount(name), pose) for name, pose in links.items()}
        self._track, self._delay = self._read_track()
        self._robot = RobotModel(settings.robot)

    def steps(self) -> Iterator[Step]:
        try:
            keyframes = find_keyframes(self._track, self._settings.robot)
        except ValueError as error:
            raise _Unusable(error) from error
        for found in keyframes:
            frames = {name: self._frame(name, found.seen_at) for name in self._topics.cameras}
            yield Step(Observation(frames, self._state(found.seen_at)), found.keyframe)

    def _check_topics(self) -> None:
        held = {each.topic: each.msgtype for each in self._reader.connections if each.msgcount}
        wanted = [
            (topic, kind, f"{part} of the {name} camera")
            for name, camera in self._topics.cameras.items()
            for topic, kind, part in (
                (camera.color, _IMAGE, "colour"),
                (camera.depth, _IMAGE, "depth"),
                (camera.info, _INFO, "calibration"),
            )
        ] + [(topic, _JOINTS, "joint states") for topic in self._topics.joint_states]
        for topic, kind, what in wanted:
            if topic not in held:
                raise _Unusable(
                    f"it has no {what} on {topic}. Its topics are {', '.join(sorted(held))}; "
                    "name others with --topics"
                )
            if held[topic] != kind:
                raise _Unusable(f"{topic} holds {held[topic]}, and must hold {kind}")
        if self._reader.duration > MAX_SECONDS * 1e9:
            raise _Unusable(f"it is over {MAX_SECONDS} s long; give each demonstration its own")

    def _read(
        self, topics: Iterable[str], around: float | None = None
    ) -> Iterator[tuple[float, Any]]:
        """With the time at which each was recorded."""
        names = set(topics)
        connections = [each for each in self._reader.connections if each.topic in names]
        start, stop = (
            None if around is None else max(0, int(1e9 * (around + self._delay + side)))
            for side in (-_IMAGE_WINDOW, _IMAGE_WINDOW)
        )
        for connection, at, data in (
            self._reader.messages(connections, start, stop) if connections else ()
        ):
            yield at / 1e9, self._reader.deserialize(data, connection.msgtype)

    def _read_track(self) -> tuple[Track, float]:
        """And how much later than its stamp a message is recorded."""
        robot, delays = self._settings.robot, []
        readings: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for at, message in self._read(self._topics.joint_states):
            stamp = _stamp(message, at)
            delays.append(at - stamp)
            for name, position in zip(message.name, message.position, strict=False):
                if math.isfinite(position):
                    readings[name].append((stamp, position))
        names = robot.joints + robot.finger_joints
        if missing := [name for name in names if name not in readings]:
            raise _Unusable(
                f"its joint states lack {missing[0]}, and name {', '.join(readings)}. Give the "
                "robot's profile:=, or list the fingers' topic under joint_states in --topics"
            )
        times, delay = np.unique([at for at, _ in readings[names[0]]]), float(np.median(delays))
        if (gap := np.diff(times).max(initial=0)) > _LONGEST_GAP or np.ptp(times) > MAX_SECONDS:
            raise _Unusable(f"its joint states have gaps of up to {gap:.1f} s")
        columns = np.stack([_at(times, readings[name]) for name in names], axis=1)
        forces = [
            (at - delay, math.hypot(each.wrench.force.x, each.wrench.force.y, each.wrench.force.z))
            for at, each in self._read([self._topics.wrench])
        ]
        marks = tuple(at - delay for at, _ in self._read([self._topics.marks]))
        force = np.nan_to_num(_at(times, forces or [(0, 0)]))
        return Track(times, columns[:, :7], columns[:, 7:].sum(axis=1), force, marks), delay

    def _state(self, time: float) -> RobotState:
        track = self._track
        joints = np.array([np.interp(time, track.times, joint) for joint in track.joints.T])
        return self._settings.robot.state(joints, float(np.interp(time, track.times, track.widths)))

    def _frame(self, name: str, time: float) -> CameraFrame:
        topics = self._topics.cameras[name]
        taken, color = self._nearest(topics.color, time)
        measured, depth = self._nearest(topics.depth, taken)
        if abs(measured - taken) > _IN_STEP:
            raise _Unusable(f"{topics.color} and {topics.depth} are not in step")
        optical, mount = color.header.frame_id, self._settings.mount(name)
        if (pose := look_up(self._tree, optical, mount)) is None:
            raise _Unusable(
                f"it has no calibration of the {name} camera: no transform joins {optical} to "
                f"{mount}. Record /tf_static, or give calibration:=FILE"
            )
        if name == HAND_CAMERA:
            pose = self._robot.tcp_pose(self._state(taken).joints) @ self._robot.hand_in_tcp @ pose
        return to_frame(color, depth, next(self._read([topics.info]))[1], pose)

    def _nearest(self, topic: str, time: float) -> tuple[float, Any]:
        stamped = ((_stamp(each, at), each) for at, each in self._read([topic], time))
        if nearest := min(stamped, key=lambda pair: abs(pair[0] - time), default=None):
            return nearest
        into = time - self._track.times[0]
        raise _Unusable(
            f"{topic} has no image near {into:.1f} s, so the bag is cut off or has a gap"
        )


def _stamp(message: Any, recorded: float) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9) or recorded


def _at(times: Array, readings: list[tuple[float, float]]) -> Array:
    return np.asarray(np.interp(times, *np.array(sorted(readings)).T))


def _pose(transform: Any) -> Pose:
    shift, turn = transform.translation, transform.rotation
    return Pose.from_xyzw([shift.x, shift.y, shift.z], [turn.x, turn.y, turn.z, turn.w])
