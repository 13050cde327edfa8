"""The planner that needs no model: it reads the scene, parses a goal and searches."""
