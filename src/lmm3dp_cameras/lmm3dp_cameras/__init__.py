"""Capture of fresh, calibrated frames from the camera drivers."""
