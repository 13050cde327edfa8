# A Franka Research 3 under franka_ros2 3.x. What is not here is as in lmm3dp.yaml.
robot:
  driver: franka_ros2
  base_frame: fr3_link0
  hand_frame: fr3_hand
  joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
  finger_joints: [fr3_finger_joint1, fr3_finger_joint2]
  lower: [-2.7437, -1.7837, -2.9007, -3.0421, -2.8065, 0.5445, -3.0159]
  upper: [2.7437, 1.7837, 2.9007, -0.1518, 2.8065, 4.5169, 3.0159]
  max_velocity: [2.62, 2.62, 2.62, 2.62, 5.26, 4.18, 5.26]
  arm_action: /fr3_arm_controller/follow_joint_trajectory
  # Not /joint_states: joint_state_publisher goes on stamping old values anew.
  joint_state_topics: [/franka/joint_states, /franka_gripper/joint_states]
  # The contacts at which the arm locks, set before its controller starts. N, N m and N m.
  reflex: {force: 40, moment: 35, joint_torques: [35, 35, 32, 30, 29, 27, 24]}

cameras:
  front: {namespace: /camera/front, rate: 30}
  wrist: {namespace: /camera/wrist, rate: 30}

# A table, level with the robot's base.
workspace: {low: [0.1, -0.6, -0.02], high: [0.85, 0.6, 0.42]}
fixed_geometry:
  - {low: [-1, -1, -1], high: [1, 1, 0]}

motion: {speed_scale: 0.2, contact_speed: 0.04, contact_stop_force: 10}
