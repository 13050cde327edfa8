"""Points on the solid parts of a body."""

from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import Array, Pose

_POINTS = 3000
_GEOM = mujoco.mjtGeom
_CORNERS = np.array(np.meshgrid([-1, 1], [-1, 1], [-1, 1])).reshape(3, -1).T
_AROUND = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.c_[np.cos(_AROUND), np.sin(_AROUND), np.zeros(len(_AROUND))]
_SPHERE = np.concatenate(
    [np.cos(rise) * _CIRCLE + [0, 0, np.sin(rise)] for rise in np.linspace(-1.5, 1.5, 11)]
)


class Surface(NamedTuple):
    points: Array  # (n, 3)
    normals: Array  # (n, 3)

    def moved(self, pose: Pose) -> "Surface":
        return Surface(pose.apply(self.points), pose.rotation.apply(self.normals))


def solid_geoms(model: mujoco.MjModel) -> Array:
    """Whether each geom takes part in contacts."""
    return np.asarray((model.geom_contype | model.geom_conaffinity) != 0)


def sample_surface(model: mujoco.MjModel, body: int) -> Surface:
    """Evenly spread, in the body's frame, and the same every time."""
    geoms = np.flatnonzero(solid_geoms(model) & (model.geom_bodyid == body)).tolist()
    hulls = [ConvexHull(_geom_pose(model, geom).apply(_outline(model, geom))) for geom in geoms]
    triangles = np.concatenate([hull.points[hull.simplices] for hull in hulls])
    normals = np.concatenate([hull.equations[:, :3] for hull in hulls])
    sides = triangles[:, 1:] - triangles[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    rng = np.random.default_rng(0)
    chosen = rng.choice(len(areas), _POINTS, p=areas / areas.sum())
    weights = rng.dirichlet(np.ones(3), _POINTS)
    return Surface(np.einsum("nc,ncd->nd", weights, triangles[chosen]), normals[chosen])


def _geom_pose(model: mujoco.MjModel, geom: int) -> Pose:
    rotation = Rotation.from_quat(model.geom_quat[geom], scalar_first=True)
    return Pose(model.geom_pos[geom], rotation)


def _outline(model: mujoco.MjModel, geom: int) -> Array:
    """Points in the geom's frame, whose hull it is."""
    kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    if kind == _GEOM.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        return np.array(model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]], float)
    if kind in (_GEOM.mjGEOM_CYLINDER, _GEOM.mjGEOM_CAPSULE):
        end = size[0] * (_CIRCLE if kind == _GEOM.mjGEOM_CYLINDER else _SPHERE)
        return np.concatenate([end + [0, 0, size[1]], end - [0, 0, size[1]]])
    if kind == _GEOM.mjGEOM_SPHERE:
        return np.asarray(size[0] * _SPHERE)
    return np.asarray(size * (_SPHERE if kind == _GEOM.mjGEOM_ELLIPSOID else _CORNERS))
