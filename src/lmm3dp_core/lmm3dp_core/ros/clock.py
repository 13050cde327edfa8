"""A node's `RobotClock`, and waits that are bounded by it."""

from collections.abc import Callable
from functools import cache
from threading import Event

from rclpy.node import Node
from sensor_msgs.msg import TimeReference

from lmm3dp_core.robot_clock import SIMULATED_TIME, RobotClock
from lmm3dp_core.ros.threads import wait_until


class NodeClock(RobotClock):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node, self._listed = node, False
        node.create_subscription(TimeReference, SIMULATED_TIME, lambda _: self.tick(), 1, raw=True)

    def now(self) -> float:
        # A simulator's first tick may be long in coming, so to be listed counts as one.
        if not (self.simulated or self._listed) and self._node.count_publishers(SIMULATED_TIME):
            self._listed = True
            self.tick()
        return super().now()

    def wait_until(
        self, condition: Callable[[], object], timeout: float, cancel: Event | None = None
    ) -> bool:
        return wait_until(condition, timeout, cancel, self.now)

    def sleep(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds)


@cache
def robot_clock(node: Node) -> NodeClock:
    return NodeClock(node)
