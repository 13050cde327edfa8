<?xml version="1.0"?>
<package format="3">
  <name>lmm3dp_compat</name>
  <version>0.1.0</version>
  <description>Supplies the few control_msgs, controller_manager_msgs, franka_msgs and tf2_msgs types in use, where the real package is absent.</description>
  <maintainer email="maintainers@users.noreply.lmm3dp.example">Lmm3dp maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>control_msgs</depend>
  <depend>controller_manager_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_msgs</depend>
  <depend>trajectory_msgs</depend>
  <exec_depend>rosidl_default_runtime</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
