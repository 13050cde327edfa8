"""The node graph of `lmm3dp.graph`, for `ros2 launch`."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from lmm3dp import graph


def start_nodes(context: LaunchContext) -> list[Action]:
    # launch accepts any name, so hand the typed ones to the graph, which refuses a misspelt one.
    typed = {name for name in graph.parse(context.argv) if not name.startswith("launch-prefix")}
    given = {
        name: value
        for name, value in context.launch_configurations.items()
        if name in graph.ARGUMENTS or name in typed
    }
    arguments = graph.resolve(given)
    return [LogInfo(msg=f"Starting the graph with seed:={arguments['seed']}")] + [
        Node(
            package=node.package,
            executable=node.executable,
            parameters=[
                {
                    name: ParameterValue(value, value_type=str)
                    for name, value in node.parameters.items()
                }
            ],
            additional_env=graph.environment(),
            output="screen",
            on_exit=Shutdown(reason=f"the node {node.executable} has ended"),
        )
        for node in graph.nodes(arguments)
    ]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=argument.default, description=argument.help)
        for name, argument in graph.ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_nodes)])
