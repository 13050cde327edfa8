"""The arm and the cameras of a running graph, as a demonstration uses them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

import numpy as np
from rclpy.node import Node

from controller_manager_msgs.srv import SwitchController
from lmm3dp_cameras.ros import RosSensors
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import (
    call_action,
    call_service,
    connect_action,
    connect_service,
    raise_if_failed,
    read_robot_state,
)
from lmm3dp_core.ros.clients import await_result, send_goal
from lmm3dp_core.ros.messages import to_cloud, to_keyframe
from lmm3dp_core.ros.pulse import MOVE_TO_KEYFRAME, TARGET
from lmm3dp_core.ros.robot_state import fresh_joints
from lmm3dp_core.settings import Settings
from lmm3dp_executor.ros.gripper import connect_gripper
from lmm3dp_interfaces.action import MoveToKeyframe
from lmm3dp_interfaces.msg import Keyframe as KeyframeMessage
from lmm3dp_perception.cloud import build_cloud

TIMEOUT = 60.0

Command = Callable[[Pose, bool], None]  # where the hand is to be, and whether open


class Cell:
    """It is the sources' `Feed`."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self.node, self._settings, self._model = node, settings, RobotModel(settings.robot)
        self._executor = connect_action(node, MoveToKeyframe, MOVE_TO_KEYFRAME, TIMEOUT)
        self._gripper = connect_gripper(node, settings.robot, TIMEOUT)
        self._targets = node.create_publisher(KeyframeMessage, TARGET, 1)
        self.observe = RosSensors(node, settings).observe
        self._positions: dict[str, float] = {}

    def go_home(self) -> None:
        settings = self._settings
        if not settings.robot.is_home(read_robot_state(self.node, settings.robot).joints):
            cloud = build_cloud(self.observe(), settings.workspace, self._model).points
            goal = MoveToKeyframe.Goal(
                go_home=True, obstacles=to_cloud(cloud, settings.robot.base_frame)
            )
            raise_if_failed(call_action(self._executor, goal, Event(), TIMEOUT).result)

    def toggle_gripper(self) -> None:
        if read_robot_state(self.node, self._settings.robot).gripper_open:
            self._gripper.close(self._settings.motion.grasp_force, Event())
        else:
            self._gripper.open(Event())

    def tick(self, keys: str) -> None:
        robot = self._settings.robot
        values = np.array([self._positions[name] for name in robot.joints + robot.finger_joints])
        self.time, self.keys = time.monotonic(), keys
        self.state = robot.state(values[:7], float(values[7:].sum()))
        self.hand = self._model.tcp_pose(self.state.joints)

    @contextmanager
    def under_control(self, driven: bool, let_go: Callable[[], None]) -> Iterator[Command]:
        """Within the block, `tick` works, and the arm follows commands or else a person's hand.

        `let_go` returns once that person has stepped back.
        """
        robot = self._settings.robot
        start = read_robot_state(self.node, robot)
        values = [*start.joints, start.gripper_width / 2, start.gripper_width / 2]
        self._positions.update(zip(robot.joints + robot.finger_joints, values, strict=True))
        with (
            fresh_joints(self.node, robot, self._positions.update),
            self._following() if driven else self._released(start.gripper_open, let_go) as command,
        ):
            self.tick("")
            yield command

    @contextmanager
    def _following(self) -> Iterator[Command]:
        sent, stop = send_goal(self._executor, MoveToKeyframe.Goal(follow=True)), Event()
        stop.set()

        def command(pose: Pose, gripper_open: bool) -> None:
            if sent.response.done() or sent.gone():
                raise_if_failed(await_result(self._executor, sent, stop, 0).result)
            self._targets.publish(to_keyframe(Keyframe(pose, gripper_open, False)))

        try:
            yield command
        finally:
            await_result(self._executor, sent, stop, 0)

    @contextmanager
    def _released(self, is_open: bool, let_go: Callable[[], None]) -> Iterator[Command]:
        def command(_pose: Pose, gripper_open: bool) -> None:
            nonlocal is_open
            if gripper_open != is_open:
                self.toggle_gripper()
                is_open = gripper_open

        switch = connect_service(
            self.node, SwitchController, "/controller_manager/switch_controller", TIMEOUT
        )

        def ask(action: str) -> bool:
            request = SwitchController.Request(strictness=SwitchController.Request.STRICT)
            setattr(request, f"{action}_controllers", [self._settings.robot.controller])
            return bool(call_service(switch, request, Event(), TIMEOUT).ok)

        if not ask("deactivate"):
            raise Lmm3dpError(
                ErrorCode.CONTROLLER_FAILED, "The arm's controller did not let go. Run `recover`."
            )
        yield command
        # After an error the controller stays off, as a hand may still be on the arm.
        let_go()
        if not ask("activate"):  # no reason to lose the take
            self.node.get_logger().error("The arm's controller did not start. Run `recover`.")
