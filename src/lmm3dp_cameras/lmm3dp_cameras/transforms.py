"""The newest transform of each frame. The arm is at rest, so there is nothing to interpolate."""

from collections.abc import Mapping

from lmm3dp_core.geometry import Pose

# By child frame: its parent, and its pose in that parent.
TransformTree = Mapping[str, tuple[str, Pose]]


def look_up(tree: TransformTree, frame: str, reference: str) -> Pose | None:
    """`frame` in `reference`, or None if the tree does not join them."""
    frame_root, frame_pose = _in_root(tree, frame)
    reference_root, reference_pose = _in_root(tree, reference)
    if frame_root is None or frame_root != reference_root:
        return None
    return reference_pose.inverse() @ frame_pose


def _in_root(tree: TransformTree, frame: str) -> tuple[str | None, Pose]:
    pose = Pose.from_xyzw([0, 0, 0])
    for _ in range(len(tree) + 1):
        if frame not in tree:
            return frame, pose
        frame, in_parent = tree[frame]
        pose = in_parent @ pose
    return None, pose  # the frames form a loop
