"""Trials, scores, scripted recording and speed: the loops, wired to a simulator by direct calls."""
