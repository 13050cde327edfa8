"""Recording over ROS."""
