"""The node graph of `lmm3dp.graph`, for `ros2 launch`."""

import shutil
import sys
import sysconfig
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
    TimerAction,
)
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue


def use_the_active_environment() -> None:
    """A `ros2` from apt runs in the system's Python, which lacks the packages that pip gave us."""
    prefix = Path(shutil.which("python3") or sys.executable).parents[1]
    packages = sysconfig.get_path("purelib", "venv", {"base": str(prefix)})
    if (prefix / "pyvenv.cfg").exists() and packages not in sys.path:
        sys.path.insert(sys.path.index(sysconfig.get_path("stdlib")) + 1, packages)


use_the_active_environment()

from lmm3dp import graph  # noqa: E402
from lmm3dp_core.roles import check_vacant  # noqa: E402

# Ctrl-C reaches the nodes as it reaches launch, which may learn of their end first.
RESTART_DELAY = 0.5


def start_graph(context: LaunchContext) -> list[Action]:
    # launch accepts any name, so hand the typed ones to the graph, which refuses a misspelt one.
    typed = {name for name in graph.parse(context.argv) if not name.startswith("launch-prefix")}
    given = {
        name: value
        for name, value in context.launch_configurations.items()
        if name in graph.ARGUMENTS or name in typed
    }
    arguments = graph.resolve(given)
    graph.check_startable(arguments)
    check_vacant(node.executable for node in graph.nodes(arguments) if node.vital)
    return [
        LogInfo(msg=graph.greeting(arguments)),
        *map(include_driver, graph.drivers(arguments)),
        *map(start_node, graph.nodes(arguments)),
    ]


def include_driver(driver: graph.Driver) -> Action:
    path = str(Path(__file__).with_name(driver.launch_file))
    variables = [SetEnvironmentVariable(*each) for each in driver.environment.items()]
    include = IncludeLaunchDescription(path, launch_arguments=driver.arguments.items())
    return GroupAction([*variables, include])


def start_node(node: graph.NodeDescription, restarts: int = 0) -> Action:
    def on_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
        if context.is_shutdown or not node.vital:
            return None
        if node.comes_back(event.returncode, restarts):
            return TimerAction(period=RESTART_DELAY, actions=[start_node(node, restarts + 1)])
        return Shutdown(reason=f"the node {node.executable} has ended")

    as_text = {name: ParameterValue(text, value_type=str) for name, text in node.parameters.items()}
    return Node(
        package=node.package,
        executable=node.executable,
        arguments=node.options,
        parameters=[as_text] if as_text else None,
        additional_env=node.environment,
        output="screen",
        on_exit=on_exit,
    )


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=argument.default, description=argument.help)
        for name, argument in graph.ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_graph)])
