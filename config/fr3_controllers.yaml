# ros2_control's parameters for robot:=franka. The gains are those that franka_ros2 gives MoveIt.
/**/controller_manager:
  ros__parameters:
    update_rate: 1000
    thread_priority: 98
    overruns: {manage: false, print_warnings: false}
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    franka_robot_state_broadcaster:
      type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster
    fr3_arm_controller: {type: joint_trajectory_controller/JointTrajectoryController}
    gravity_compensation_example_controller:
      type: franka_example_controllers/GravityCompensationExampleController

# At the control loop's rate, these two would swamp a Python subscriber.
/**/joint_state_broadcaster:
  ros__parameters:
    update_rate: 100

/**/franka_robot_state_broadcaster:
  ros__parameters:
    convenience_publish_rate: 100

/**/fr3_arm_controller:
  ros__parameters:
    joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
    command_interfaces: [effort]
    state_interfaces: [position, velocity]
    # Otherwise each of teleoperation's steps starts from where a load has bent the arm to.
    interpolate_from_desired_state: true
    # Without these, a blocked arm pushes on and reports success.
    constraints:
      goal_time: 1.0
      fr3_joint1: {trajectory: 0.1, goal: 0.05}
      fr3_joint2: {trajectory: 0.1, goal: 0.05}
      fr3_joint3: {trajectory: 0.1, goal: 0.05}
      fr3_joint4: {trajectory: 0.1, goal: 0.05}
      fr3_joint5: {trajectory: 0.1, goal: 0.05}
      fr3_joint6: {trajectory: 0.1, goal: 0.05}
      fr3_joint7: {trajectory: 0.1, goal: 0.05}
    gains:
      fr3_joint1: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
      fr3_joint2: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
      fr3_joint3: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
      fr3_joint4: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
      fr3_joint5: {p: 250.0, d: 10.0, i: 0.0, i_clamp: 1.0}
      fr3_joint6: {p: 150.0, d: 10.0, i: 0.0, i_clamp: 1.0}
      fr3_joint7: {p: 50.0, d: 5.0, i: 0.0, i_clamp: 1.0}
