"""The task loop, its planners and critics, and the skill library (section 3.1 of the paper)."""
