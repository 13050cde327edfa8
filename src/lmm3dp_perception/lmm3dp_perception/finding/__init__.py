"""Finds things by their looks, and reads a scene from them, with no training."""
