"""Tells the demonstrator whether the open hand would fit at a pose, with no arm to carry it."""

from collections.abc import Iterable
from copy import copy

import mujoco
import numpy as np

from lmm3dp_core.geometry import Pose
from lmm3dp_core.robot_model import pose_of
from lmm3dp_sim.state import TrueState
from lmm3dp_sim.surfaces import solid_geoms

_GAP = 0.002


class HandProbe:
    """Of the scene as it stands when the probe is made."""

    def __init__(self, state: TrueState, ignoring: Iterable[str] = ()) -> None:
        self._model, self._data = state.model, copy(state.data)
        model, hand = state.model, state.model.body("panda_hand")
        self._data.qpos[7:9] = model.jnt_range[7:9, 1]
        mujoco.mj_kinematics(model, self._data)

        owners, solid = model.geom_bodyid, solid_geoms(model)
        of_robot = model.body_rootid[owners] == hand.rootid
        ignored = np.isin(owners, [state.body_id(name) for name in ignoring])
        self._own = np.flatnonzero(solid & of_robot & (owners >= hand.parentid))
        self._scene = np.flatnonzero(solid & ~of_robot & ~ignored)
        to_tcp = pose_of(self._data.site("panda_tcp")).inverse()
        self._centres = to_tcp.apply(self._data.geom_xpos[self._own])
        self._axes = to_tcp.rotation.as_matrix() @ self._data.geom_xmat[self._own].reshape(-1, 3, 3)

    def fits(self, *poses: Pose) -> bool:
        return all(map(self._fits, poses))

    def _fits(self, pose: Pose) -> bool:
        model, data = self._model, self._data
        data.geom_xpos[self._own] = pose.apply(self._centres)
        data.geom_xmat[self._own] = (pose.rotation.as_matrix() @ self._axes).reshape(-1, 9)
        apart = np.linalg.norm(
            data.geom_xpos[self._own, None] - data.geom_xpos[self._scene], axis=-1
        )
        reach = model.geom_rbound[self._own, None] + model.geom_rbound[self._scene] + _GAP
        return all(
            mujoco.mj_geomDistance(model, data, self._own[own], self._scene[other], _GAP, None)
            >= _GAP
            for own, other in np.argwhere(apart < reach)
        )
