"""How the hand holds a fixture's handle, and the path that the fixture takes it along."""

import math

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import HAND_DOWN, Array, Pose
from lmm3dp_core.robot_model import pose_of, twin_with_room
from lmm3dp_sim.grasps import APPROACH, backed_off
from lmm3dp_sim.hand_probe import HandProbe
from lmm3dp_sim.state import TrueState

# Aiming a little past the end stop makes sure that the fixture reaches it.
OVERSHOOT = 0.025
# Fingers close along the x axis of what they face.
ACROSS = Rotation.from_euler("z", np.pi / 2) * HAND_DOWN

_MAX_TURN = np.radians(15)  # of a hinged door, from one keyframe to the next
# A round bar turns between the fingers, so the wrist need follow only this share of a swing.
_FOLLOWED = 0.35
_ROUND = (mujoco.mjtGeom.mjGEOM_CYLINDER.value, mujoco.mjtGeom.mjGEOM_CAPSULE.value)
_GRIP_DEPTH = 0.002  # past a handle's middle, since a pull lets it creep out
_ALIGNED = 0.9
_UP = np.array([0.0, 0, 1])


def handle_path(state: TrueState, door: str, travel: float) -> list[Pose]:
    """The hand at a door's handle, from where that stands to `travel`."""
    legs = max(1, math.ceil((1 + OVERSHOOT) * state.swing(door) / _MAX_TURN))
    shares = np.linspace(state.travel(door), travel, 1 + legs)
    if not state.has_site(f"handle/{door}"):
        grip = _find_grip(state, door)
        path = [state.fixture_motion(door, share) @ grip for share in shares]
        return _let_turn(state, door, path, shares) if _turns_in_the_hand(state, door) else path
    handle = state.site_pose(f"handle/{door}")
    grip = Pose(handle.position, handle.rotation * ACROSS)
    path = [state.fixture_motion(door, share) @ grip for share in shares]
    twin = path[0].rotation.inv() * twin_with_room(path[0], path[0].twist_to(path[-1]))
    return [Pose(pose.position, pose.rotation * twin) for pose in path]


def handle_pose(state: TrueState, fixture: str) -> Pose:
    """Its site's, or else its geom's."""
    if state.has_site(f"handle/{fixture}"):
        return state.site_pose(f"handle/{fixture}")
    return pose_of(state.data.geom(f"kitchen/handle/{fixture}"))


def onward(state: TrueState, fixture: str, point: Array) -> Array:
    """The way that a point of a fixture goes as the fixture leaves its rest."""
    step = state.joint_axis(fixture)
    if state.swing(fixture):
        step = np.cross(step, point - state.data.joint(f"kitchen/{fixture}").xanchor)
    return np.asarray(step / np.linalg.norm(step))


def nearest_axis(frame: Rotation, direction: Array) -> Array:
    """Of the frame's six, the one closest to `direction`."""
    axes = np.concatenate([frame.as_matrix().T, -frame.as_matrix().T])
    return np.asarray(axes[np.argmax(axes @ direction)])


def _find_grip(state: TrueState, door: str) -> Pose:
    """Facing the door if the hand fits there, else from above; across the handle's length."""
    position, probe = handle_pose(state, door).position, HandProbe(state)
    facing = -nearest_axis(state.part_pose(door).rotation, onward(state, door, position))
    for approach in (facing, -_UP):
        for length in (_long_axis(state, door), _UP, facing):
            if abs(approach @ length) > _ALIGNED:
                continue
            # The last joint has most room with the camera below, or else away from the base.
            camera = length * np.sign(length @ (position - 10 * _UP))
            axes = [[0, 0, 1], [1, 0, 0]]
            rotation, _ = Rotation.align_vectors([approach, camera], axes, [np.inf, 1])
            grip = Pose(position + _GRIP_DEPTH * approach, rotation)
            if probe.fits(grip, backed_off(grip, APPROACH)):
                return grip
    raise Lmm3dpError(
        ErrorCode.NO_MOTION_PLAN,
        f"The hand cannot get around the handle of the {door}; make it stand out further.",
    )


def _long_axis(state: TrueState, door: str) -> Array:
    extents = state.model.geom_aabb[state.model.geom(f"kitchen/handle/{door}").id, 3:]
    return np.asarray(handle_pose(state, door).rotation.as_matrix()[:, np.argmax(extents)])


def _turns_in_the_hand(state: TrueState, door: str) -> bool:
    is_round = state.model.geom(f"kitchen/handle/{door}").type[0] in _ROUND
    along_hinge = abs(_long_axis(state, door) @ state.joint_axis(door)) > _ALIGNED
    return bool(state.swing(door) and is_round and along_hinge)


def _let_turn(state: TrueState, door: str, path: list[Pose], shares: Array) -> list[Pose]:
    """The hand faces the door squarely only half way."""
    swing, turned = state.swing(door) * state.joint_axis(door), []
    for pose, share in zip(path, shares, strict=True):
        bar = state.fixture_motion(door, share).apply(handle_pose(state, door).position)
        turn = Rotation.from_rotvec((1 - _FOLLOWED) * (0.5 - share) * swing)
        turned.append(Pose(bar + turn.apply(pose.position - bar), turn * pose.rotation))
    return turned
