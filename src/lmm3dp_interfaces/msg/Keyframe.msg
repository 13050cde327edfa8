geometry_msgs/Pose pose  # of the point between the fingertips, in the base frame
bool gripper_open
bool avoid_collisions    # true: a planned move; false: a straight, slow one that may touch
