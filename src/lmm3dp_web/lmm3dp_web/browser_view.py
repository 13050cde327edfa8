"""The robot, a cloud and a gripper, for static/view.js to draw in a browser."""

import time
from threading import Lock
from typing import Any

import numpy as np

from lmm3dp_core.drawing import gripper_lines
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import RobotProfile
from lmm3dp_web.site import Site

_BYTES, _WATCHED_FOR, _DECIMALS = "application/octet-stream", 3.0, 3


class BrowserView:
    """Serves under /`name`/. Any thread may call it."""

    def __init__(self, site: Site, robot: RobotProfile, name: str = "view") -> None:
        self._robot, self._lock, self._asked = RobotModel(robot), Lock(), -float("inf")
        self._cloud = b""
        # The cloud goes by its time, so that a page which outlives the server loads it anew.
        self._state: dict[str, Any] = {"links": [], "lines": [], "cloud": 0}
        triangles = _triangles(self._robot)
        site.state(f"{name}/state", self._read)
        site.data(f"{name}/robot", lambda: triangles, _BYTES)
        site.data(f"{name}/cloud", lambda: self._cloud, _BYTES)

    def watched(self) -> bool:
        """Whether a page is showing it."""
        return time.monotonic() - self._asked < _WATCHED_FOR

    def show_robot(self, state: RobotState) -> None:
        with self._lock:
            poses = self._robot.link_poses(state).values()
        matrices = [np.c_[pose.rotation.as_matrix(), pose.position].ravel() for pose in poses]
        self._state["links"] = _rounded(matrices)

    def show_cloud(self, points: Array, colors: Array) -> None:
        """`colors` (n, 3) go from 0 to 1."""
        self._cloud = np.c_[1000 * points, 255 * colors].round().astype("<i2").tobytes()
        self._state["cloud"] = time.time()

    def show_gripper(self, pose: Pose | None) -> None:
        self._state["lines"] = _rounded(pose.apply(gripper_lines(True))) if pose else []

    def _read(self) -> dict[str, Any]:
        self._asked = time.monotonic()
        return dict(self._state)


def _rounded(values: Any) -> Any:
    """So that a page sees no change in a still arm, and does not draw it again."""
    return np.round(values, _DECIMALS).tolist()


def _triangles(robot: RobotModel) -> bytes:
    """Thirteen floats each: its link's number, its colour, and its corners in that link."""
    model, rows = robot.model, [np.empty((0, 13))]
    meshes = model.geom_dataid >= 0
    painted = meshes & (model.geom_matid >= 0)
    for geom in map(model.geom, np.flatnonzero(painted if painted.any() else meshes)):
        mesh = model.mesh(geom.dataid[0])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        corners = Pose.from_xyzw(geom.pos, np.roll(geom.quat, -1)).apply(vertices)[faces]
        color = model.mat_rgba[geom.matid[0]] if geom.matid[0] >= 0 else geom.rgba
        shared = np.tile([geom.bodyid[0] - 1, *(255 * color[:3])], (len(faces), 1))
        rows.append(np.c_[shared, corners.reshape(-1, 9)])
    return np.vstack(rows).astype("<f4").tobytes()
