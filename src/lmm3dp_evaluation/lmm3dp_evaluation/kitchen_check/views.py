"""What the cameras see of the workspace, and of one thing."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from lmm3dp_core.files import write_atomically
from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import CameraFrame
from lmm3dp_core.settings import HAND_CAMERA, Box
from lmm3dp_evaluation.kitchen_check.finding import Finding
from lmm3dp_sim.world import World

_STRIDE = 3  # pixels
_LEAST_SHARE, _LEAST_POINTS = 0.02, 4
_FLOOR_MARGIN = 0.01  # depth noise puts half of a place's floor below it


def save_pictures(world: World, folder: Path) -> Iterator[Finding]:
    for camera, frame in world.observe().frames.items():
        Image.fromarray(frame.color).save(png := io.BytesIO(), "PNG")
        write_atomically(path := folder / f"{camera}.png", png.getvalue())
        yield Finding("ok", f"{camera} picture", str(path))


def check_cameras(world: World, workspace: Box) -> Iterator[Finding]:
    for camera in world.cameras.names:
        points, _ = _seen(world, camera, workspace)
        share = len(points) * _STRIDE**2 / world.cameras.capture(camera).depth.size
        if share >= _LEAST_SHARE:
            yield Finding("ok", f"{camera} camera", f"the workspace fills {share:.0%} of its view")
        elif camera == HAND_CAMERA:
            problem = "it sees nothing of the workspace while the arm is at `robot.home`"
            yield Finding("note", f"{camera} camera", problem)
        else:
            problem = "it sees nothing of the workspace; mend its `position` and `look_at`"
            yield Finding("FAIL", f"{camera} camera", problem)


def is_in_view(world: World, workspace: Box, name: str, as_place: bool) -> bool:
    """Of any camera: an object, a fixture's moving part, or the inside of a place."""
    state = world.true_state
    for camera in world.cameras.names:
        points, bodies = _seen(world, camera, workspace)
        if name in state.kitchen.objects:
            shown = bodies == state.body_id(name)
        elif as_place:
            local = state.site_pose(f"place/{name}").inverse().apply(points)
            size = state.model.site(f"kitchen/place/{name}").size
            shown = (np.abs(local) <= size + _FLOOR_MARGIN).all(axis=1)
        else:
            shown = state.model.body_weldid[bodies] == state.part_id(name)
        if shown.sum() >= _LEAST_POINTS:
            return True
    return False


def _seen(world: World, camera: str, workspace: Box) -> tuple[Array, Array]:
    """The points in the workspace that are not the arm's, and the body of each."""
    model, frame = world.true_state.model, world.cameras.capture(camera)
    geoms = world.cameras.segment(camera)[::_STRIDE, ::_STRIDE]
    points, bodies = _points(frame), model.geom_bodyid[geoms]
    of_arm = model.body_rootid[bodies] == model.body("panda_hand").rootid
    kept = (frame.depth[::_STRIDE, ::_STRIDE] > 0) & (geoms >= 0) & workspace.contains(points)
    return points[kept & ~of_arm], bodies[kept & ~of_arm]


def _points(frame: CameraFrame) -> Array:
    rows, columns = np.indices(frame.depth.shape)[:, ::_STRIDE, ::_STRIDE]
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(frame.intrinsics).T
    local = rays * frame.depth[rows, columns, None]
    return frame.pose.apply(local.reshape(-1, 3)).reshape(local.shape)
