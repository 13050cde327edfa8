# The paper's Panda. franka_ros2 cannot drive it: start multipanda_ros2 yourself, as
# docs/real-robot.md says. What is not here is as in lmm3dp.yaml.
robot:
  driver: external
  gripper_namespace: /panda_gripper
  # Not /joint_states: joint_state_publisher goes on stamping old values anew.
  joint_state_topics: [/franka/joint_states, /panda_gripper/joint_states]
  # That driver has no such topic. Until you publish one, every move is refused.
  wrench_topic: /panda/external_wrench

cameras:
  front: {namespace: /camera/front, rate: 30}
  wrist: {namespace: /camera/wrist, rate: 30}

# A table, level with the robot's base.
workspace: {low: [0.1, -0.6, -0.02], high: [0.85, 0.6, 0.42]}
fixed_geometry:
  - {low: [-1, -1, -1], high: [1, 1, 0]}

motion: {speed_scale: 0.2, contact_speed: 0.04, contact_stop_force: 10}
