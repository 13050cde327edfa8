"""The feature field: what perception hands to the policy."""

from dataclasses import dataclass

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import RobotState


@dataclass(frozen=True, eq=False)
class FeatureField:
    """A field asked for without features has its `cloud` and `robot` alone, and no points."""

    points: Array  # (n, 3) float32, in the base frame
    features: Array  # (n, width) float32
    cloud: Array  # (m, 3) float32: the whole scene less the arm, for the executor to avoid
    robot: RobotState  # when the frames were taken
    checkpoint: str  # the digest of the weights that made the features
