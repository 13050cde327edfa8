"""Tells within seconds that a node has died. DDS by itself lists it for 20 s more."""

from collections.abc import Callable
from functools import cache
from threading import Event

from rclpy.duration import Duration
from rclpy.event_handler import QoSLivelinessChangedInfo, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import LivelinessPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros.threads import wait_until

RUN_TASK, RUN_SKILL, MOVE_TO_KEYFRAME = "/run_task", "/run_skill", "/move_to_keyframe"
COMPUTE_FEATURE_FIELD, STOP, RECOVER = "/compute_feature_field", "/stop", "/recover"
TARGET = "/executor/target"
# One for each node that a moving arm depends on.
VITAL = (RUN_TASK, RUN_SKILL, MOVE_TO_KEYFRAME, COMPUTE_FEATURE_FIELD, STOP)

LEASE, BEAT, RESTART_TIMEOUT = 2.0, 0.5, 90.0
# DDS's own thread renews the lease, so a node that computes for long is not taken for dead.
_QOS = QoSProfile(
    depth=1,
    reliability=ReliabilityPolicy.BEST_EFFORT,
    liveliness=LivelinessPolicy.AUTOMATIC,
    liveliness_lease_duration=Duration(seconds=LEASE),
)


def announce(node: Node, name: str) -> None:
    """Say that this process serves `name`, for as long as it lives."""
    publisher = node.create_publisher(Empty, f"{name}/_alive", _QOS)
    # DDS renews only shortly before the lease ends, which a busy machine may miss.
    node.create_timer(BEAT, lambda: publisher.publish(Empty()))


class Watch:
    """Follows whoever serves `name`. A server that never announced itself is never lost."""

    def __init__(self, node: Node, name: str) -> None:
        self.losses, self.alive = 0, False
        self.on_loss: list[Callable[[str], None]] = []  # run on the spin thread
        self._name = name
        events = SubscriptionEventCallbacks(liveliness=self._changed)
        node.create_subscription(
            Empty, f"{name}/_alive", lambda _: None, _QOS, event_callbacks=events
        )

    @property
    def dead(self) -> bool:
        return self.losses > 0 and not self.alive

    def _changed(self, info: QoSLivelinessChangedInfo) -> None:
        lost = info.alive_count_change < 0 or info.not_alive_count_change > 0
        self.losses, self.alive = self.losses + lost, info.alive_count > 0
        for callback in self.on_loss if lost else ():
            callback(self._name)


@cache
def watch(node: Node, name: str) -> Watch:
    return Watch(node, name)


def wait_for_return(node: Node, cancel: Event) -> None:
    """Gives each vital node that has died the time to start again. Call it from a goal's thread."""

    def dead() -> list[str]:
        return [name for name in VITAL if name != RUN_TASK and watch(node, name).dead]

    wait_until(lambda: not dead(), RESTART_TIMEOUT, cancel)
    if (names := dead()) and not cancel.is_set():
        raise Lmm3dpError(
            ErrorCode.NODE_UNAVAILABLE,
            f"The node that serves {names[0]} has died, and is not back after "
            f"{RESTART_TIMEOUT:.0f} s. Read the graph's log, and start it again.",
        )
