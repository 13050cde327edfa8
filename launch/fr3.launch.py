"""franka_ros2's bring-up of an FR3 with its hand, and the trajectory controller that it lacks."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare


def generate_launch_description() -> LaunchDescription:
    bringup = PathJoinSubstitution(
        [FindPackageShare("franka_bringup"), "launch", "franka.launch.py"]
    )
    arguments = {
        "robot_type": "fr3",
        "robot_ip": LaunchConfiguration("robot_ip"),
        "load_gripper": "true",
        "controllers_yaml": LaunchConfiguration("controllers"),
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot_ip", description="The control unit's address."),
            DeclareLaunchArgument("controllers", description="ros2_control's parameter file."),
            DeclareLaunchArgument("controller", description="The arm's controller in that file."),
            IncludeLaunchDescription(bringup, launch_arguments=arguments.items()),
            Node(
                package="controller_manager",
                executable="spawner",
                arguments=[LaunchConfiguration("controller")],
                output="screen",
            ),
        ]
    )
