"""The keyframe transformer, its checkpoint and the skill loop (section 3.2 of the paper)."""
