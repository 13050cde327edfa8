# The fused point cloud of all cameras, with a feature vector for each point.
string checkpoint   # the digest of the weights that made the features
float32[] points    # n x 3, row by row, in the base frame
uint32 width
float32[] features  # n x width, row by row
sensor_msgs/PointCloud2 cloud  # the whole scene less the arm, for the executor to avoid

# The robot when the images were taken.
float64[] joints
float64 gripper_width
