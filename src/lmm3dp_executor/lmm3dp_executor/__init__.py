"""From a keyframe to a checked motion of the arm and the gripper."""
