"""Fuses RGB-D views into one point cloud, cropped to the workspace and without the arm."""

from dataclasses import dataclass

import numpy as np
import open3d as o3d
from numpy.lib.stride_tricks import sliding_window_view

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame, Observation
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Box

VOXEL = 0.008

_READING_SPACING, _SAMPLED_WIDTHS = VOXEL / 2, (320, 160)
_SAME_SURFACE = 0.02  # share of the depth
_MIN_POINTS = 200
# Noise and calibration error grow with distance, so a far camera only blurs a near one's view.
_MUCH_NEARER, _MISPLACED = 0.5, 0.04
# A point with fewer neighbours than this in the 27 voxels around it is a stray reading.
_MIN_NEIGHBOURS = 4


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Array  # (n, 3) float32, in the base frame
    colors: Array  # (n, 3) float32, 0 to 1


def build_cloud(
    observation: Observation, workspace: Box, robot: RobotModel, prefer_near: bool = False
) -> Cloud:
    """With `prefer_near`, a camera adds nothing to what a much nearer one sees."""
    merged = o3d.geometry.PointCloud()
    for name, frame in observation.frames.items():
        _check(name, frame)
    for frame in observation.frames.values():
        rivals = [other for other in observation.frames.values() if other is not frame]
        merged += _back_project(frame, workspace, rivals if prefer_near else [])
    merged = merged.voxel_down_sample(VOXEL)
    points, colors = np.asarray(merged.points), np.asarray(merged.colors)
    kept = np.flatnonzero(~robot.covers(points, observation.robot))
    kept = kept[~_is_stray(points[kept], workspace)]
    if len(kept) < _MIN_POINTS:
        raise Lmm3dpError(
            ErrorCode.EMPTY_CLOUD,
            f"Only {len(kept)} points lie in the workspace; check that the cameras give "
            "depth, and that their calibration and `workspace` are right.",
        )
    return Cloud(points[kept].astype(np.float32), colors[kept].astype(np.float32))


def _check(name: str, frame: CameraFrame) -> None:
    if frame.color.shape != (*frame.depth.shape, 3):
        raise Lmm3dpError(
            ErrorCode.BAD_FRAME,
            f"The {name} camera's colour is {frame.color.shape[:2]} and its depth "
            f"{frame.depth.shape}; use depth that is aligned to colour.",
        )


def _back_project(
    frame: CameraFrame, workspace: Box, rivals: list[CameraFrame]
) -> o3d.geometry.PointCloud:
    step = _pixel_step(frame)
    depth = _smooth(np.nan_to_num(frame.depth[::step, ::step], nan=0, posinf=0, neginf=0))
    rows, columns = np.ogrid[: frame.depth.shape[0] : step, : frame.depth.shape[1] : step]
    to_ray = frame.pose.rotation.as_matrix() @ np.linalg.inv(frame.intrinsics)
    axes = [
        (along_row * columns + (along_column * rows + centre)) * depth + origin
        for (along_row, along_column, centre), origin in zip(
            to_ray, frame.pose.position, strict=True
        )
    ]
    points = np.stack(axes, -1).reshape(-1, 3)
    kept = np.flatnonzero(workspace.contains(points) & (depth.ravel() > 0))
    for rival in rivals:
        kept = kept[~_seen_nearer(points.take(kept, 0), depth.take(kept), rival)]
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points.take(kept, 0)))
    colors = frame.color[::step, ::step].reshape(-1, 3).take(kept, 0)
    cloud.colors = o3d.utility.Vector3dVector(colors / 255)
    return cloud


def _seen_nearer(points: Array, depths: Array, rival: CameraFrame) -> Array:
    """Which of the points, read at `depths`, a much nearer camera sees or sees through."""
    local = rival.pose.inverse().apply(points)
    near = np.flatnonzero((local[:, 2] > 0) & (local[:, 2] < _MUCH_NEARER * depths))
    pixels = (local[near] / local[near, 2:] @ rival.intrinsics.T)[:, [1, 0]].round()
    in_view = ((pixels >= 0) & (pixels < rival.depth.shape)).all(axis=1)
    near, (rows, columns) = near[in_view], pixels[in_view].astype(int).T
    surface, seen = rival.depth[rows, columns], np.zeros(len(points), bool)
    seen[near] = np.isfinite(surface) & (surface > 0) & (local[near, 2] < surface + _MISPLACED)
    return seen


def _pixel_step(frame: CameraFrame) -> int:
    """A camera that is close to the scene has far more pixels than there are voxels."""
    readings = frame.depth[::8, ::8]
    distance = np.median(np.append(readings[np.isfinite(readings) & (readings > 0)], 1))
    step = frame.intrinsics[0, 0] * _READING_SPACING / distance
    finest, coarsest = (frame.depth.shape[1] / width for width in _SAMPLED_WIDTHS)
    return max(1, int(np.clip(step, finest, coarsest)))


def _smooth(depth: Array) -> Array:
    """Averages each reading with those around it that lie on the same surface."""
    windows = sliding_window_view(np.pad(depth, 2), depth.shape)[::2, ::2]
    total, count, tolerance = depth.copy(), np.ones_like(depth), _SAME_SURFACE * depth
    # Neighbours count in opposite pairs only, so that a slope's edge is not pulled inwards.
    for row, column in ((0, 0), (0, 1), (0, 2), (1, 0)):
        one, other = windows[row, column], windows[2 - row, 2 - column]
        alike = np.maximum(np.abs(one - depth), np.abs(other - depth)) < tolerance
        total += alike * (one + other)
        count += np.float32(2) * alike
    return np.asarray(total / count)


def _is_stray(points: Array, workspace: Box) -> Array:
    """Counts neighbours on the voxel grid, which is 20 times faster than a search by radius."""
    shape = (np.subtract(workspace.high, workspace.low) / VOXEL).astype(int) + 3
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    cells = (((points - workspace.low) / VOXEL).astype(int) + 1) @ strides
    occupied = np.zeros(shape.prod(), np.uint8)
    occupied[cells] = 1
    around = (np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ strides
    return np.asarray(occupied[around[:, None] + cells].sum(0, np.uint8) < _MIN_NEIGHBOURS)
