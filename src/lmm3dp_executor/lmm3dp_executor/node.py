"""The executor node: serves /move_to_keyframe."""

from threading import Event

from rclpy.node import Node

from lmm3dp_core.ros import GoalServer, read_settings, run_node
from lmm3dp_core.ros.messages import from_cloud, from_keyframe
from lmm3dp_executor.builtin_planner import BuiltinPlanner
from lmm3dp_executor.executor import Executor
from lmm3dp_executor.ros import RosArm, RosGripper
from lmm3dp_interfaces.action import MoveToKeyframe


def main() -> int:
    return run_node("executor", _start)


def _start(node: Node) -> GoalServer:
    settings = read_settings(node)
    arm, gripper = RosArm(node, settings.robot), RosGripper(node, settings.robot)
    executor = Executor(settings, arm, gripper, BuiltinPlanner(settings))

    def move(goal: MoveToKeyframe.Goal, _result: object, cancel: Event, _feedback: object) -> None:
        cloud = from_cloud(goal.obstacles, settings.robot.base_frame)
        if goal.go_home:
            executor.go_home(cloud, cancel)
        else:
            executor.move_to_keyframe(from_keyframe(goal.keyframe), cloud, cancel)

    return GoalServer(node, MoveToKeyframe, "/move_to_keyframe", move)
