"""The simulator's true state. Only scene set-up, the demonstrator, the label maker and the judge
may use this."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.robot_model import pose_of
from lmm3dp_sim.catalogue import Kitchen


class TrueState:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, kitchen: Kitchen) -> None:
        self.model, self.data, self.kitchen = model, data, kitchen
        self.present: list[str] = []

    def body_id(self, name: str) -> int:
        return int(self.model.body(f"{name}/{name}").id)

    def object_pose(self, name: str) -> Pose:
        return pose_of(self.data.body(self.body_id(name)))

    def centre_of_mass(self, name: str) -> Array:
        return np.array(self.data.xipos[self.body_id(name)])

    def body_pose(self, name: str) -> Pose:
        return pose_of(self.data.body(f"kitchen/{name}"))

    def site_pose(self, name: str) -> Pose:
        return pose_of(self.data.site(f"kitchen/{name}"))

    def tcp_pose(self) -> Pose:
        return pose_of(self.data.site("panda_tcp"))

    def travel(self, fixture: str) -> float:
        """The share of its joint's range that a fixture stands at."""
        joint = self.model.joint(f"kitchen/{fixture}")
        return float(self.data.qpos[joint.qposadr[0]] / joint.range[1])

    def set_travel(self, fixture: str, travel: float) -> None:
        joint = self.model.joint(f"kitchen/{fixture}")
        self.data.qpos[joint.qposadr[0]] = travel * joint.range[1]
        mujoco.mj_forward(self.model, self.data)

    def swing(self, fixture: str) -> float:
        """The angle that a fixture turns through from end to end; 0 if it slides."""
        joint = self.model.joint(f"kitchen/{fixture}")
        return float(joint.range[1]) * bool(joint.type[0] == mujoco.mjtJoint.mjJNT_HINGE.value)

    def fixture_motion(self, fixture: str, travel: float) -> Pose:
        """The rigid motion that would bring a fixture from where it stands to `travel`."""
        joint = self.model.joint(f"kitchen/{fixture}")
        step = (travel - self.travel(fixture)) * joint.range[1] * self.data.xaxis[joint.id]
        if not self.swing(fixture):
            return Pose(step, Rotation.identity())
        turn, hinge = Rotation.from_rotvec(step), self.data.xanchor[joint.id]
        return Pose(hinge - turn.apply(hinge), turn)

    def is_inside(self, point: Array, place: str) -> bool:
        return bool(self._within(point, place).all())

    def is_over(self, point: Array, place: str) -> bool:
        return bool(self._within(point, place)[:2].all())

    def _within(self, point: Array, place: str) -> Array:
        local = self.site_pose(f"place/{place}").inverse().apply(point)
        return np.abs(local) <= self.model.site(f"kitchen/place/{place}").size

    def is_pinched(self, name: str) -> bool:
        pairs = self.model.geom_bodyid[self.data.contact.geom]
        touching = pairs[(pairs == self.body_id(name)).any(axis=1)]
        return all(
            self.model.body(f"panda_{side}finger").id in touching for side in ("left", "right")
        )

    def spots(self, place: str) -> list[Pose]:
        """Where objects go in a place that is not a bowl: on its floor, facing as it does."""
        site, pose = self.model.site(f"kitchen/place/{place}"), self.site_pose(f"place/{place}")
        return [
            Pose(pose.apply([x, y, -site.size[2]]), pose.rotation)
            for x, y in self.kitchen.spots[place]
        ]
