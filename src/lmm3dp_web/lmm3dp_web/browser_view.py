"""The robot, a cloud and a gripper in a browser's 3D view, by viser, for this machine alone."""

from functools import partial
from typing import Any
from unittest.mock import patch

import mujoco
import numpy as np
import viser
from websockets.asyncio import server as sockets
from websockets.typing import Origin

from lmm3dp_core.drawing import gripper_lines
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import RobotProfile

HOST = "127.0.0.1"
EYE, LOOK_AT, FIELD_OF_VIEW = (1.4, -0.5, 0.9), (0.4, 0.15, 0.15), 0.9

_POINT_SIZE, _GREEN = 0.009, (0, 200, 60)


class BrowserView(viser.ViserServer):
    def __init__(self, port: int, title: str, robot: RobotProfile) -> None:
        # Any site may open a websocket to this machine, and viser has no option to refuse it.
        origins = [Origin(f"http://{host}:{port}") for host in (HOST, "localhost")]
        guarded = partial(sockets.serve, origins=origins, process_response=_forbid_framing)
        with patch.object(sockets, "serve", guarded):
            super().__init__(HOST, port, title, verbose=False)
        if self.get_port() != port:
            self.stop()
            raise Lmm3dpError(
                ErrorCode.BUSY, f"The port {port} is in use. Stop what uses it, or name another."
            )
        self.url, self._robot = origins[0], RobotModel(robot)
        self.gui.configure_theme(show_logo=False, show_share_button=False, control_width="large")
        self.initial_camera.position, self.initial_camera.look_at = EYE, LOOK_AT
        self.initial_camera.fov = FIELD_OF_VIEW
        self._links, self._shown = self._add_robot(), np.full(8, np.nan)

    def request_share_url(self, verbose: bool = True) -> None:
        """Never: it would put the arm on the internet."""

    def show_robot(self, state: RobotState) -> None:
        # A browser with no GPU would else draw a still arm without pause.
        if np.allclose(shown := np.r_[state.joints, state.gripper_width], self._shown, atol=1e-3):
            return
        self._shown = shown
        with self.atomic():
            for name, pose in self._robot.link_poses(state).items():
                place(self._links[name], pose)

    def show_cloud(self, points: Array, colors: Array) -> None:
        """`colors` (n, 3) go from 0 to 1."""
        colors = (255 * colors).astype(np.uint8)
        self.scene.add_point_cloud(
            "/cloud", points, colors, point_size=_POINT_SIZE, point_shading="flat"
        )

    def add_gripper(self, name: str) -> Any:
        return self.scene.add_line_segments(name, gripper_lines(True), _GREEN, thickness=0.006)

    def _add_robot(self) -> dict[str, Any]:
        model = self._robot.model
        names = [model.body(body).name for body in range(1, model.nbody)]
        links = {name: self.scene.add_frame(f"/robot/{name}", show_axes=False) for name in names}
        for geom in map(
            model.geom, np.flatnonzero((model.geom_matid >= 0) & (model.geom_dataid >= 0))
        ):
            self.scene.add_mesh_simple(
                f"/robot/{model.body(geom.bodyid[0]).name}/{geom.id}",
                *_mesh(model, geom.dataid[0]),
                color=model.mat_rgba[geom.matid[0], :3],
                position=geom.pos,
                wxyz=geom.quat,
                cast_shadow=False,
            )
        return links


def place(handle: Any, pose: Pose) -> None:
    handle.position, handle.wxyz = pose.position, pose.rotation.as_quat(scalar_first=True)


def _mesh(model: mujoco.MjModel, index: int) -> tuple[Array, Array]:
    mesh = model.mesh(index)
    vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
    return vertices, model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]


def _forbid_framing(_connection: Any, _request: Any, response: Any) -> None:
    """In a frame, another site could lead a click onto a button."""
    response.headers["X-Frame-Options"] = "DENY"
