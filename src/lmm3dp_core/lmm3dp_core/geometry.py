"""The one pose type. Metres, radians, quaternions in xyzw order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

Array = NDArray[Any]

# The hand points down, and its fingers close along the base's y axis.
HAND_DOWN = Rotation.from_euler("x", np.pi)
# A parallel gripper grasps the same after this turn about its approach axis.
HALF_TURN = Rotation.from_euler("z", np.pi)


class NoPose(Lmm3dpError, ValueError):
    """A ValueError too, so that a file's reader names the file."""


def _no_pose(error: Exception, wanted: str) -> NoPose:
    return NoPose(ErrorCode.BAD_CONFIGURATION, f"That is no pose ({error}); give {wanted}.")


@dataclass(frozen=True, eq=False)
class Pose:
    """A child frame in its parent frame, which is the robot's base unless stated."""

    position: Array
    rotation: Rotation

    @classmethod
    def from_xyzw(cls, position: ArrayLike, quaternion: ArrayLike = (0, 0, 0, 1)) -> "Pose":
        try:
            xyz, xyzw = np.array(position, float).reshape(3), np.array(quaternion, float).reshape(4)
            return cls(xyz, Rotation.from_quat(xyzw))
        except (TypeError, ValueError) as error:
            raise _no_pose(error, "x, y, z and a quaternion") from error

    @classmethod
    def from_matrix(cls, matrix: Array) -> "Pose":
        try:
            rows = np.array(matrix, float)
            return cls(rows[:3, 3].reshape(3), Rotation.from_matrix(rows[:3, :3]))
        except (TypeError, ValueError, IndexError) as error:
            raise _no_pose(error, "a (4, 4) matrix") from error

    @property
    def xyzw(self) -> Array:
        return np.asarray(self.rotation.as_quat())

    def apply(self, points: ArrayLike) -> Array:
        """Points (..., 3) of the child frame, in the parent frame."""
        return np.asarray(np.asarray(points) @ self.rotation.as_matrix().T + self.position)

    def inverse(self) -> "Pose":
        back = self.rotation.inv()
        return Pose(-back.apply(self.position), back)

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.apply(other.position), self.rotation * other.rotation)

    def translated(self, offset: ArrayLike) -> "Pose":
        """Moved by `offset`, given in the parent frame."""
        return Pose(self.position + np.asarray(offset), self.rotation)

    def distance_to(self, other: "Pose") -> float:
        return float(np.linalg.norm(self.position - other.position))

    def twist_to(self, other: "Pose") -> float:
        """The signed turn about this pose's z axis."""
        return float((self.rotation.inv() * other.rotation).as_rotvec()[2])

    def angle_to(self, other: "Pose") -> float:
        return float((self.rotation.inv() * other.rotation).magnitude())


def nearest_twin(hand: Rotation, reference: Rotation) -> Rotation:
    """Of a hand rotation and its half-turned twin, the one closer to `reference`."""
    return min(hand, hand * HALF_TURN, key=lambda twin: (reference.inv() * twin).magnitude())
