"""One RealSense, at VGA, with depth aligned to colour and in step with it."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

ARGUMENTS = {
    "camera": "Its name in the settings, which its frames start with.",
    "topics": "The namespace of its topics, such as /camera/front.",
    "serial": "Its serial number.",
    "rate": "Frames a second.",
}


def start_camera(context: LaunchContext) -> list[Action]:
    camera, topics, serial, rate = (context.launch_configurations[name] for name in ARGUMENTS)
    namespace, _, name = topics.rpartition("/")
    texts = {
        "camera_name": camera,
        "serial_no": f"_{serial}",  # the driver drops the underscore
        "rgb_camera.color_profile": f"640x480x{rate}",
        "depth_module.depth_profile": f"640x480x{rate}",
    }
    switches = {"align_depth.enable": True, "enable_sync": True}
    switches |= dict.fromkeys(
        ("enable_infra1", "enable_infra2", "enable_gyro", "enable_accel"), False
    )
    # Not rs_launch.py, which warns of every launch argument that is not its own.
    node = Node(
        package="realsense2_camera",
        executable="realsense2_camera_node",
        namespace=namespace or "/",
        name=name,
        parameters=[
            {key: ParameterValue(text, value_type=str) for key, text in texts.items()},
            switches,
        ],
        output="screen",
    )
    return [node]


def generate_launch_description() -> LaunchDescription:
    declarations = [DeclareLaunchArgument(name, description=t) for name, t in ARGUMENTS.items()]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_camera)])
