<?xml version="1.0"?>
<package format="3">
  <name>lmm3dp_executor</name>
  <version>0.1.0</version>
  <description>From a keyframe to a checked motion of the arm and the gripper.</description>
  <maintainer email="maintainers@users.noreply.lmm3dp.example">Lmm3dp maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries are pinned in requirements/runtime.txt. -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>lmm3dp_compat</exec_depend>
  <exec_depend>lmm3dp_core</exec_depend>
  <exec_depend>lmm3dp_interfaces</exec_depend>
  <exec_depend>moveit_kinematics</exec_depend>
  <exec_depend>moveit_msgs</exec_depend>
  <exec_depend>moveit_planners_ompl</exec_depend>
  <exec_depend>moveit_py</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>pilz_industrial_motion_planner</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>shape_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
