"""The skill loop's `Mover`, over the executor's action."""

from threading import Event

from rclpy.node import Node

from lmm3dp_core.geometry import Array
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.ros import call_action, connect_action, raise_if_failed
from lmm3dp_core.ros.messages import to_cloud, to_keyframe
from lmm3dp_interfaces.action import MoveToKeyframe

TIMEOUT = 120.0


class RosMover:
    def __init__(self, node: Node, base_frame: str) -> None:
        self._client = connect_action(node, MoveToKeyframe, "/move_to_keyframe")
        self._base_frame = base_frame

    def move_to_keyframe(self, keyframe: Keyframe, cloud: Array, cancel: Event) -> None:
        self._send(MoveToKeyframe.Goal(keyframe=to_keyframe(keyframe)), cloud, cancel)

    def go_home(self, cloud: Array, cancel: Event) -> None:
        self._send(MoveToKeyframe.Goal(go_home=True), cloud, cancel)

    def _send(self, goal: MoveToKeyframe.Goal, cloud: Array, cancel: Event) -> None:
        goal.obstacles = to_cloud(cloud, self._base_frame)
        raise_if_failed(call_action(self._client, goal, cancel, TIMEOUT).result)
