"""Reads the episodes of a data set as demonstrations: ours exactly, and others' like a bag."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lmm3dp_cameras.calibration import OPTICAL_IN_LINK, Placement
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import cause_of
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_core.settings import HAND_CAMERA, Settings
from lmm3dp_learning.demonstration import Demonstration, Step, require_storable
from lmm3dp_learning.footage import Filming, Video
from lmm3dp_learning.hand_path import Track
from lmm3dp_learning.keyframes import Found, find_keyframes
from lmm3dp_learning.lerobot import names
from lmm3dp_learning.lerobot.feature_map import FeatureMap
from lmm3dp_learning.lerobot.reader import DataSet, Episode
from lmm3dp_learning.physics import Inspection, Take
from lmm3dp_learning.stroke_finding import with_found_strokes
from lmm3dp_learning.timeline import Timeline

_PAST_A_LIMIT = 0.2  # radians
_MOST_KEYFRAMES = 200


@dataclass(frozen=True)
class Importer:
    root: Path
    settings: Settings
    features: FeatureMap = field(default_factory=FeatureMap)
    placements: Mapping[str, Placement] = field(default_factory=dict)

    def episodes(self) -> list[Episode]:
        with _naming(f"the LeRobot data set {self.root}"):
            data, cameras = DataSet(self.root), list(self.settings.cameras)
            if not cameras:
                raise ValueError("this robot has no cameras, which a demonstration needs")
            kinds = {key: feature.dtype for key, feature in data.features.items()}
            if lacking := list(self.features.lacks(kinds, cameras, list(self.placements))):
                raise ValueError(
                    f"it lacks {'; '.join(lacking)}. The policy works on point clouds, so it needs "
                    f"them all. Its features are {', '.join(kinds)}; name others with --features"
                )
            return data.episodes()

    def take(self, episode: Episode, instruction: str) -> Take:
        with _naming(f"episode {episode.number} of {self.root}"):
            if not instruction:
                raise ValueError("it names no task. Give --say")
            line, ours = self._timeline(episode), names.SEEN in episode.features
            whole = not ours or names.REACHED in episode.features
            found = _exported_keyframes(episode, whole) if ours else self._keyframes(line)
            if not 0 < len(found) <= _MOST_KEYFRAMES:
                raise ValueError(f"it has {len(found)} keyframes, and may have {_MOST_KEYFRAMES}")
            rows = [min(round(each.seen_at * episode.rate), len(line) - 1) for each in found]
            views, videos, steps = {}, dict[str, Video](), []
            for name in self.settings.cameras:
                colors, video = self._colors(episode, name, rows, whole)
                views[name] = self._views(episode, name, rows, colors, line)
                videos |= {name: video} if video else {}
            for number, (row, each) in enumerate(zip(rows, found, strict=True)):
                state = self.settings.robot.state(line.joints[row], float(line.widths[row]))
                seen = Observation({name: views[name][number] for name in views}, state)
                times = (float(line.times[row]), each.reached_at) if whole else (None, None)
                steps.append(Step(seen, each.keyframe, *times))
            require_storable(shown := Demonstration(instruction, tuple(steps)))
            if (inspection := Inspection(shown, self.settings.robot)).refusal:
                raise ValueError(inspection.refusal)
            notes = [*self._notes(), *(each.doubt for each in found if each.doubt)]
            if whole:
                shown, notes = replace(shown, timeline=line, videos=videos), notes + line.problems()
                shown = with_found_strokes(shown, self.settings.robot) if ours else shown
            return Take(shown, (*notes, *inspection.doubts))

    def _timeline(self, episode: Episode) -> Timeline:
        robot, keys = self.settings.robot, self.features
        joints, hand = episode.numbers(keys.joints)[:, :7], episode.numbers(keys.gripper)
        if joints.shape[1] < 7 or (
            np.abs(joints - joints.clip(robot.lower, robot.upper)).max() > _PAST_A_LIMIT
        ):
            raise ValueError(
                f"{keys.joints} does not begin with this arm's seven joints, in radians. Name "
                "`joints` in --features"
            )
        widths = np.abs(hand[:, 7:]).sum(axis=1) if hand.shape[1] == 9 else hand[:, -1]
        if keys.gripper_range:
            shut, wide = keys.gripper_range
            widths = ((widths - shut) / (wide - shut)).clip(0, 1) * robot.max_grip_width
        if np.abs(widths).max() > 1.5 * robot.max_grip_width:
            raise ValueError(
                f"{keys.gripper} does not end with the gap between the fingers, in metres. Give "
                "`gripper` or `gripper_range` in --features"
            )
        forces = (
            episode.numbers(keys.force, 3, 6)[:, :3] if keys.force in episode.features else None
        )
        return Timeline.of(np.arange(episode.length) / episode.rate, joints, widths, forces, robot)

    def _keyframes(self, line: Timeline) -> list[Found]:
        sizes = np.nan_to_num(np.linalg.norm(line.forces, axis=1))
        return find_keyframes(
            Track(line.times, line.joints, line.widths, sizes), self.settings.robot, line
        )

    def _colors(
        self, episode: Episode, name: str, rows: list[int], whole: bool
    ) -> tuple[list[Array], Video | None]:
        kept = {}
        with Filming(episode.rate) as filming:
            for row, color in enumerate(episode.colors(self.features.camera(name).color)):
                if whole:
                    filming.add(row / episode.rate, color)
                if row in rows:
                    kept[row] = color
            return [kept[row] for row in rows], filming.finish() if whole else None

    def _views(
        self, episode: Episode, name: str, rows: list[int], colors: list[Array], line: Timeline
    ) -> list[CameraFrame]:
        camera, views = self.features.camera(name), []
        if camera.intrinsics:
            lenses = np.tile(camera.intrinsics, (len(rows), 1))
        else:
            lenses = episode.numbers(names.INTRINSICS.format(name), 4)[rows]
        if not (lenses[:, :2] > 1).all():
            raise ValueError(f"the {name} camera's focal length is not in pixels")
        depths, poses = episode.depths(camera.depth, rows), self._poses(episode, name, rows, line)
        for color, depth, (fx, fy, cx, cy), pose in zip(colors, depths, lenses, poses, strict=True):
            views.append(
                CameraFrame(color, depth, np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), pose)
            )
        return views

    def _poses(self, episode: Episode, name: str, rows: list[int], line: Timeline) -> list[Pose]:
        if not (placed := self.placements.get(name)):
            stored = episode.numbers(names.POSE.format(name), 7)[rows]
            return [Pose.from_xyzw(each[:3], each[3:]) for each in stored]
        optical = placed if placed.is_optical else placed @ OPTICAL_IN_LINK
        if name != HAND_CAMERA:
            return [optical] * len(rows)
        return [line.pose(row) @ self.settings.robot.hand_in_tcp @ optical for row in rows]

    def _notes(self) -> Iterator[str]:
        if links := [name for name, each in self.placements.items() if not each.is_optical]:
            yield (
                f"the calibration places the body of the {' and '.join(links)} camera, and its "
                "lens is put at that origin. On a D435 that is 15 mm out"
            )


def _exported_keyframes(episode: Episode, whole: bool) -> list[Found]:
    rows, targets = (
        np.flatnonzero(episode.numbers(names.SEEN, 1)),
        episode.numbers(names.KEYFRAME, 10),
    )
    reached = episode.numbers(names.REACHED, 1)[rows, 0] if whole else rows
    return [
        Found(
            Keyframe(Pose.from_xyzw(each[:3], each[3:7]), bool(each[7]), bool(each[8])),
            float(row / episode.rate),
            float(time),
        )
        for row, each, time in zip(rows, targets[rows], reached, strict=True)
    ]


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"Cannot use {what}: {cause_of(error)}.") from error
    except Lmm3dpError:
        raise
    except Exception as error:  # its tables and images may hold anything, in any shape
        cause = f"{type(error).__name__}: {cause_of(error)}"
        problem = f"Cannot use {what}: it is damaged ({cause}). Copy it again."
        raise Lmm3dpError(ErrorCode.BAD_FILE, problem) from error
