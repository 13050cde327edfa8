"""Finds what is wrong with a kitchen's folder, before anything is recorded or trained."""
