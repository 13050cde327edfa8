<?xml version="1.0"?>
<package format="3">
  <name>lmm3dp</name>
  <version>0.1.0</version>
  <description>The front door of lmm3dp: launch file, command line and Python client.</description>
  <maintainer email="maintainers@users.noreply.lmm3dp.example">Lmm3dp maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries are pinned in requirements/runtime.txt. franka_ros2 has no rosdep key:
       robot:=franka takes it from an underlay. -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>controller_manager</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>gripper_controllers</exec_depend>
  <exec_depend>joint_state_broadcaster</exec_depend>
  <exec_depend>joint_trajectory_controller</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lmm3dp_cameras</exec_depend>
  <exec_depend>lmm3dp_compat</exec_depend>
  <exec_depend>lmm3dp_core</exec_depend>
  <exec_depend>lmm3dp_evaluation</exec_depend>
  <exec_depend>lmm3dp_executor</exec_depend>
  <exec_depend>lmm3dp_interfaces</exec_depend>
  <exec_depend>lmm3dp_learning</exec_depend>
  <exec_depend>lmm3dp_perception</exec_depend>
  <exec_depend>lmm3dp_planner</exec_depend>
  <exec_depend>lmm3dp_policy</exec_depend>
  <exec_depend>lmm3dp_sim</exec_depend>
  <exec_depend>lmm3dp_web</exec_depend>
  <exec_depend>moveit_resources_panda_moveit_config</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>realsense2_camera</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>xacro</exec_depend>
  <test_depend>cv_bridge</test_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>ros2action</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
