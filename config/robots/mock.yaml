# MoveIt's mock Panda, which has no cameras and feels no force. What is not here is as in
# lmm3dp.yaml.
robot:
  wrench_topic: ""
  gripper_command: /panda_hand_controller/gripper_cmd

cameras: {}

motion: {speed_scale: 0.2, contact_speed: 0.04}
