"""A feature field as colours, to look at."""

import numpy as np
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array
from lmm3dp_perception.field import FeatureField


def feature_colors(field: FeatureField) -> Array:
    """(m, 3) uint8 for the field's cloud: the first principal components of the nearest feature."""
    centred = field.features - field.features.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-4:-1]
    # An axis has no sign of its own. Fixing one keeps the colours alike from field to field.
    components = centred @ (axes * np.sign(axes.sum(axis=0)))
    low, high = np.percentile(components, [2, 98], axis=0)
    colors = 255 * ((components - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
    return np.asarray(colors[KDTree(field.points).query(field.cloud)[1]], np.uint8)
