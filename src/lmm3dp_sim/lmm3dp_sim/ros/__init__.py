"""The topics and actions of the drivers that the simulator stands in for."""
