"""MoveIt's mock Panda: its description and controllers, without move_group or its own RViz."""

from pathlib import Path

import xacro
from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CONTROLLERS = ["joint_state_broadcaster", "panda_arm_controller", "panda_hand_controller"]


def generate_launch_description() -> LaunchDescription:
    config = Path(get_package_share_directory("moveit_resources_panda_moveit_config"), "config")
    urdf = xacro.process_file(str(config / "panda.urdf.xacro")).toxml()
    return LaunchDescription(
        [
            Node(
                package="robot_state_publisher",
                executable="robot_state_publisher",
                parameters=[{"robot_description": ParameterValue(urdf, value_type=str)}],
            ),
            Node(
                package="controller_manager",
                executable="ros2_control_node",
                parameters=[str(config / "ros2_controllers.yaml")],
                output="screen",
                on_exit=Shutdown(),
            ),
            Node(package="controller_manager", executable="spawner", arguments=CONTROLLERS),
        ]
    )
