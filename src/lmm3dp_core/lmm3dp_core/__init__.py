"""Value types, geometry, errors and configuration that every package shares."""
