"""Runs scenario files through the task loop and the skill loop, wired by direct calls."""
