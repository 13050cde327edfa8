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

_SAMPLED_WIDTH = 320
_SAME_SURFACE = 0.02  # share of the depth
_MIN_POINTS = 200
# A point with fewer neighbours than this within two voxels is a stray reading.
_MIN_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Array  # (n, 3) float32, in the base frame
    colors: Array  # (n, 3) float32, 0 to 1


def build_cloud(observation: Observation, workspace: Box, robot: RobotModel) -> Cloud:
    crop = o3d.geometry.AxisAlignedBoundingBox(workspace.low, workspace.high)
    merged = o3d.geometry.PointCloud()
    for name, frame in observation.frames.items():
        _check(name, frame)
        merged += _back_project(frame).crop(crop)
    merged = merged.voxel_down_sample(VOXEL)
    on_arm = robot.covers(np.asarray(merged.points), observation.robot)
    merged = merged.select_by_index(np.flatnonzero(~on_arm))
    if len(merged.points) >= _MIN_POINTS:
        merged, _ = merged.remove_radius_outlier(_MIN_NEIGHBOURS, 2 * VOXEL)
    if len(merged.points) < _MIN_POINTS:
        raise Lmm3dpError(
            ErrorCode.EMPTY_CLOUD,
            f"Only {len(merged.points)} points lie in the workspace; check that the cameras give "
            "depth, and that their calibration and `workspace` are right.",
        )
    return Cloud(np.asarray(merged.points, np.float32), np.asarray(merged.colors, np.float32))


def _check(name: str, frame: CameraFrame) -> None:
    if frame.color.shape != (*frame.depth.shape, 3):
        raise Lmm3dpError(
            ErrorCode.BAD_FRAME,
            f"The {name} camera's colour is {frame.color.shape[:2]} and its depth "
            f"{frame.depth.shape}; use depth that is aligned to colour.",
        )


def _back_project(frame: CameraFrame) -> o3d.geometry.PointCloud:
    step = max(1, frame.depth.shape[1] // _SAMPLED_WIDTH)
    depth = np.nan_to_num(frame.depth[::step, ::step], nan=0, posinf=0, neginf=0)
    depth = _smooth(depth)
    rows, columns = np.nonzero(depth > 0)
    pixels = np.c_[columns * step, rows * step, np.ones(len(rows))]
    points = pixels @ np.linalg.inv(frame.intrinsics).T * depth[rows, columns, None]
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(frame.pose.apply(points)))
    cloud.colors = o3d.utility.Vector3dVector(frame.color[rows * step, columns * step] / 255)
    return cloud


def _smooth(depth: Array) -> Array:
    """Averages each reading with those around it that lie on the same surface."""
    windows = sliding_window_view(np.pad(depth, 2), depth.shape)[::2, ::2]
    alike = np.abs(windows - depth) < _SAME_SURFACE * depth
    # Neighbours count in opposite pairs only, so that a slope's edge is not pulled inwards.
    alike &= alike[::-1, ::-1]
    return np.asarray((windows * alike).sum((0, 1)) / np.maximum(alike.sum((0, 1)), 1))
