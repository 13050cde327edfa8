"""Tells within seconds that a node has died. DDS by itself lists it for 20 s more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event
from uuid import uuid4

from rclpy.duration import Duration
from rclpy.event_handler import QoSLivelinessChangedInfo, SubscriptionEventCallbacks
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import LivelinessPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros.threads import on_spin_thread, wait_until

RUN_TASK, RUN_SKILL, MOVE_TO_KEYFRAME = "/run_task", "/run_skill", "/move_to_keyframe"
COMPUTE_FEATURE_FIELD, STOP, RECOVER = "/compute_feature_field", "/stop", "/recover"
TARGET = "/executor/target"
STOPPED = "/stop/_called"  # for whoever moves the arm by a series of goals
# One for each node that a moving arm depends on.
VITAL = (RUN_TASK, RUN_SKILL, MOVE_TO_KEYFRAME, COMPUTE_FEATURE_FIELD, STOP)

LEASE, BEAT, RESTART_TIMEOUT = 2.0, 0.5, 90.0
# A goal starts on the first beat of its client.
CLIENT_BEAT, CLIENT_TIMEOUT = 0.1, 10.0
# DDS's own thread renews the lease, so a node that computes for long is not taken for dead.
_QOS = QoSProfile(
    depth=1,
    reliability=ReliabilityPolicy.BEST_EFFORT,
    liveliness=LivelinessPolicy.AUTOMATIC,
    liveliness_lease_duration=Duration(seconds=LEASE),
)


def announce(node: Node, name: str, beat: float = BEAT) -> None:
    """Say that this process serves `name`, for as long as it lives."""
    publisher = node.create_publisher(Empty, f"{name}/_alive", _QOS)
    # DDS renews only shortly before the lease ends, which a busy machine may miss.
    node.create_timer(beat, lambda: publisher.publish(Empty()))


@cache
def client_name(node: Node) -> str:
    """For a goal's `client`: that goal is cancelled when this process dies, however it dies."""
    name = f"/_client_{uuid4().hex}"
    on_spin_thread(node, lambda: announce(node, name, CLIENT_BEAT))
    return name


class Watch:
    """Follows whoever serves `name`. A server that never announced itself is never lost."""

    def __init__(self, node: Node, name: str) -> None:
        self.losses, self.servers, self.heard = 0, 0, False
        self.on_loss: list[Callable[[str], None]] = []  # run on the spin thread
        self._name = name
        events = SubscriptionEventCallbacks(liveliness=self._changed)
        self.subscription = node.create_subscription(
            Empty, f"{name}/_alive", self._note_beat, _QOS, event_callbacks=events
        )

    @property
    def alive(self) -> bool:
        return self.servers > 0

    @property
    def dead(self) -> bool:
        return self.losses > 0 and not self.alive

    def _note_beat(self, _beat: Empty) -> None:
        self.heard = True

    def _changed(self, info: QoSLivelinessChangedInfo) -> None:
        lost = info.alive_count_change < 0 or info.not_alive_count_change > 0
        self.losses, self.servers = self.losses + lost, info.alive_count
        for callback in self.on_loss if lost else ():
            callback(self._name)


@cache
def watch(node: Node, name: str) -> Watch:
    return Watch(node, name)


@contextmanager
def while_alive(node: Node, client: str, cancel: Event) -> Iterator[Watch]:
    """Sets `cancel` if `client` dies within the block. Enter it on a goal's thread."""

    def follow() -> Watch:
        pulse = Watch(node, client)
        pulse.on_loss.append(lambda _: cancel.set())
        return pulse

    try:
        pulse = on_spin_thread(node, follow)
    except InvalidTopicNameException:
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            f"The goal's `client`, {client[:80]!r}, is no name for a topic. Leave it empty.",
        ) from None
    try:
        # Fast DDS tells only a node's first subscription that a publisher is alive.
        if not wait_until(lambda: pulse.heard, CLIENT_TIMEOUT, cancel) and not cancel.is_set():
            raise Lmm3dpError(
                ErrorCode.NODE_UNAVAILABLE,
                f"Nothing publishes {client}/_alive, so the goal has not begun. Send it again, "
                "or leave its `client` empty.",
            )
        yield pulse
    finally:
        on_spin_thread(node, lambda: node.destroy_subscription(pulse.subscription))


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
