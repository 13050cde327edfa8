"""The viewer node: a live view in the browser. It uses the public topics and actions alone."""

import time
from contextlib import suppress
from threading import Event, Thread

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker

from lmm3dp_cameras.ros import RosSensors
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import (
    ActionLink,
    ServiceLink,
    call_action,
    call_service,
    raise_if_failed,
    read_parameter,
    read_settings,
    run_node,
    subscribed,
)
from lmm3dp_core.ros.messages import from_pose
from lmm3dp_core.ros.pulse import RUN_TASK, STOP
from lmm3dp_core.ros.robot_state import fresh_joints
from lmm3dp_core.ros.services import TASK_TIMEOUT, as_text, link, trigger
from lmm3dp_core.settings import Settings
from lmm3dp_interfaces.action import RunTask
from lmm3dp_interfaces.srv import CorrectPlan
from lmm3dp_perception.cloud import build_cloud
from lmm3dp_web.browser_view import BrowserView
from lmm3dp_web.live_view import LiveView

FRAME_PERIOD, CLOUD_PERIOD = 0.1, 3.0


def main() -> int:
    return run_node("viewer", _serve)


def _serve(node: Node) -> None:
    settings = read_settings(node)
    view = BrowserView(int(read_parameter(node, "viewer_port")), "lmm3dp", settings.robot)
    tasks, corrections = (
        ActionLink(node, RunTask, RUN_TASK),
        ServiceLink(node, CorrectPlan, "/correct_plan"),
    )

    def run_task(instruction: str) -> str:
        result = call_action(
            tasks, RunTask.Goal(instruction=as_text(instruction)), Event(), TASK_TIMEOUT
        ).result
        raise_if_failed(result)
        return str(result.message)

    def correct(words: str) -> str:
        reply = call_service(
            corrections, CorrectPlan.Request(correction=as_text(words)), Event(), TASK_TIMEOUT
        )
        raise_if_failed(reply)
        return str(reply.message)

    page, sensors = (
        LiveView(view, run_task, correct, lambda: trigger(node, STOP)),
        RosSensors(node, settings),
    )
    link(node, Trigger, STOP)  # now, so that a stop does not wait for discovery
    node.get_logger().info(f"The live view is at {view.url}")
    Thread(target=_show_clouds, args=(view, sensors, settings), daemon=True).start()
    while True:
        if view.get_clients():
            _show_while_watched(node, settings, view, page)
        time.sleep(FRAME_PERIOD)


def _show_while_watched(node: Node, settings: Settings, view: BrowserView, page: LiveView) -> None:
    names = settings.robot.joints + settings.robot.finger_joints
    positions: dict[str, float] = {}
    with (
        fresh_joints(node, settings.robot, positions.update),
        subscribed(node, Marker, "/planner/text", lambda marker: page.show_plan(marker.text), 10),
        subscribed(
            node,
            PoseStamped,
            "/policy/next_pose",
            lambda each: page.show_keyframe(from_pose(each.pose)),
            1,
        ),
    ):
        while view.get_clients():
            if positions.keys() >= set(names):
                values = np.array([positions[name] for name in names])
                view.show_robot(settings.robot.state(values[:7], values[7:].sum()))
            time.sleep(FRAME_PERIOD)


def _show_clouds(view: BrowserView, sensors: RosSensors, settings: Settings) -> None:
    robot = RobotModel(settings.robot)
    while True:
        if view.get_clients():
            with suppress(Lmm3dpError):  # the old cloud stays; a task names the fault
                cloud = build_cloud(sensors.observe(), settings.workspace, robot)
                view.show_cloud(cloud.points, cloud.colors)
        time.sleep(CLOUD_PERIOD)
