"""The task loop over ROS: the skills that it calls, and what it shows."""
