"""Capture of fresh frames from the camera drivers, and the cameras' calibration."""
