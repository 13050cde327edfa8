"""From RGB-D views to a feature field: point cloud, DINO, PointNeXt and fusion."""
