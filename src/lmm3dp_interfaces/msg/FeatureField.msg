# The fused point cloud of all cameras, with a feature vector for each point.
std_msgs/Header header
string checkpoint   # identifies the weights that made the features
float32[] points    # n x 3, row by row
float32[] features  # n x width, row by row

# The robot when the images were taken.
float64[] joints
float64 gripper_width
