"""A bench of coloured boxes, ray-cast with a depth camera's noise, for testing scene geometry."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from lmm3dp_core.geometry import Pose
from lmm3dp_core.observation import CameraFrame
from lmm3dp_sim.cameras import look_at
from lmm3dp_sim.catalogue import Viewpoint

COLORS = {
    "red": (200, 0, 0),
    "green": (0, 200, 0),
    "blue": (0, 0, 200),
    "yellow": (200, 200, 0),
    "purple": (200, 0, 200),
}
_INTRINSICS = np.array([[306, 0, 159.5], [0, 306, 119.5], [0, 0, 1]])
_NOISE = 0.004  # per square metre of depth


@dataclass
class Block:
    pose: Pose
    low: tuple
    high: tuple
    color: str


def at(x, y, z=0.0, degrees=0.0):
    return Pose(np.array([x, y, z]), Rotation.from_euler("z", degrees, degrees=True))


def lump(pose, color):
    return [Block(pose, (-0.025, -0.025, 0), (0.025, 0.025, 0.06), color)]


def tub(pose, color, depth=0.2, width=0.26, height=0.03, floor=0.018):
    """Its origin is at the foot of its front, with x pointing out."""
    y = width / 2
    return [
        Block(pose, (-depth, -y, 0), (0, y, floor), color),
        Block(pose, (-depth, -y, 0), (0, 0.01 - y, height), color),
        Block(pose, (-depth, y - 0.01, 0), (0, y, height), color),
        Block(pose, (-depth, -y, 0), (0.01 - depth, y, height), color),
    ]


def carcass(pose, color, height):
    roof = Block(pose, (-0.2, -0.13, height - 0.01), (0, 0.13, height), color)
    return [*tub(pose, color, height=height), roof]


def cupboard(pose, color, degrees, hinge=1):
    door = pose @ at(0, 0.13 * hinge, degrees=degrees * hinge)
    (near, far), grip = sorted([0, -0.26 * hinge]), -0.22 * hinge
    return [
        *carcass(pose, color, 0.28),
        Block(door, (0, near, 0.01), (0.012, far, 0.28), color),
        Block(door, (0.012, grip - 0.008, 0.08), (0.05, grip + 0.008, 0.2), color),
    ]


def chest(pose, color, pulled):
    tray = pose @ at(pulled, 0, 0.03)
    return [
        *carcass(pose, color, 0.14),
        *tub(tray, color, 0.18, 0.23, 0.06, 0.005),
        Block(tray, (0, -0.12, 0), (0.012, 0.12, 0.09), color),
        Block(tray, (0.012, -0.05, 0.04), (0.05, 0.05, 0.055), color),
    ]


def photograph(blocks, position, seed=0):
    camera = look_at(Viewpoint(position=position, look_at=(0.45, 0.2, 0.05)))
    rows, columns = np.indices((240, 320)).reshape(2, -1)
    rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(_INTRINSICS).T
    depth, color = np.full(len(rays), np.inf), np.zeros((len(rays), 3), np.uint8)
    for block in [Block(at(0, 0), (-2, -2, -1), (2, 2, 0), ""), *blocks]:
        eye = block.pose.inverse() @ camera
        along = rays @ eye.rotation.as_matrix().T
        ends = (np.array([block.low, block.high])[:, None] - eye.position) / along
        enters, leaves = ends.min(axis=0).max(axis=1), ends.max(axis=0).min(axis=1)
        hit = (enters > 0) & (enters < leaves) & (enters < depth)
        depth[hit], color[hit] = enters[hit], COLORS.get(block.color, 128)
    depth[np.isinf(depth)] = 0
    depth += _NOISE * depth**2 * np.random.default_rng(seed).normal(size=depth.shape)
    shaped = color.reshape(240, 320, 3), depth.reshape(240, 320).astype(np.float32)
    return CameraFrame(*shaped, _INTRINSICS, camera)


class ColorEncoder:
    """Stands in for SigLIP: a text fits the pictures that are mostly of the colour it names."""

    def __init__(self):
        self.pictures = 0

    def picture(self, color):
        self.pictures += 1
        counts = np.array([(color == each).all(axis=-1).sum() for each in COLORS.values()])
        return np.append(counts == counts.max(), 1) / np.sqrt(2)

    def texts(self, texts):
        named = np.array([[word in text for word in COLORS] for text in texts])
        return np.column_stack([named, 0.5 * ~named.any(axis=1)])
