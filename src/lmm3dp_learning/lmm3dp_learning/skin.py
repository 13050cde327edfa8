"""Points on the arm as a camera sees it. The collision hulls stand centimetres off that."""

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_cameras.sightlines import thinned
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel

_SPACING = 0.02


class Skin:
    def __init__(self, robot: RobotModel) -> None:
        self._robot, model = robot, robot.model
        self._parts: list[tuple[str, Array]] = []
        for geom in np.flatnonzero((model.geom_contype == 0) & (model.geom_dataid >= 0)):
            mesh = model.geom_dataid[geom]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            turn = Rotation.from_quat(model.geom_quat[geom], scalar_first=True)
            points = Pose(model.geom_pos[geom], turn).apply(thinned(vertices, _SPACING))
            self._parts.append((model.body(model.geom_bodyid[geom]).name, points))

    def points(self, state: RobotState) -> Array:
        """(n, 3); none if the model has no visual meshes."""
        links = self._robot.link_poses(state)
        placed = (links[name].apply(points) for name, points in self._parts if name in links)
        return np.concatenate([np.zeros((0, 3)), *placed])
