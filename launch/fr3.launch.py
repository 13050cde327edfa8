"""franka_ros2's bring-up of an FR3 with its hand, and the arm's controllers, which it lacks."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

GRAVITY_COMPENSATION = "gravity_compensation_example_controller"


def start_controllers(context: LaunchContext) -> list[Action]:
    """The robot takes no thresholds while it is controlled, so the controllers load inactive."""
    given = {name: context.launch_configurations[name] for name in ("controller", "reflex")}
    start_arm = Node(
        package="lmm3dp_executor",
        executable="start_arm",
        parameters=[{name: ParameterValue(text, value_type=str) for name, text in given.items()}],
        output="screen",
        on_exit=end_on_failure,
    )
    spawner = Node(
        package="controller_manager",
        executable="spawner",
        arguments=[given["controller"], GRAVITY_COMPENSATION, "--inactive"],
        output="screen",
        on_exit=lambda event, context: end_on_failure(event, context, then=start_arm),
    )
    return [spawner]


def end_on_failure(
    event: ProcessExited, context: LaunchContext, then: Action | None = None
) -> Action | None:
    if context.is_shutdown:
        return None
    return Shutdown(reason="the arm's controller did not start") if event.returncode else then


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
            DeclareLaunchArgument(
                "reflex", default_value="", description="The settings' `reflex`, as JSON."
            ),
            IncludeLaunchDescription(bringup, launch_arguments=arguments.items()),
            OpaqueFunction(function=start_controllers),
        ]
    )
