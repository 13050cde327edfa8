"""Topics that exist to be looked at, in RViz."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node


class WatchedTopic:
    """Builds a message only while someone subscribes."""

    def __init__(self, node: Node, message_type: type, topic: str, frame: str) -> None:
        self._node, self._frame = node, frame
        self._publisher = node.create_publisher(message_type, topic, 1)

    def show(self, build: Callable[[], Any]) -> None:
        if self._publisher.get_subscription_count():
            message = build()
            message.header.frame_id = self._frame
            message.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(message)
