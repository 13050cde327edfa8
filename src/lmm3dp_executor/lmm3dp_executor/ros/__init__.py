"""The executor's side of the robot's driver and of MoveIt."""
