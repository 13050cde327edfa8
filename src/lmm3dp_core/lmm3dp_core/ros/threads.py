"""Moving work onto and off the thread that spins a node.

rclpy's multi-threaded executor burns a core on fast topics, and its clients are not thread-safe.
"""

import concurrent.futures
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.task import Future

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

SPIN_THREAD_TIMEOUT = 10.0
POLL_PERIOD = 0.01

T = TypeVar("T")


def wait_until(
    condition: Callable[[], object],
    timeout: float,
    cancel: threading.Event | None = None,
    now: Callable[[], float] = time.monotonic,
) -> bool:
    """Whether `condition` came to hold, before the timeout and before a cancel."""
    cancel = cancel or threading.Event()
    deadline = now() + timeout
    while not condition():
        if cancel.is_set() or now() > deadline:
            return False
        cancel.wait(POLL_PERIOD)
    return True


def on_spin_thread(node: Node, function: Callable[[], T]) -> T:
    """Call `function` between two callbacks, from any other thread."""
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
    node.executor.create_task(_settle, outcome, function)
    try:
        return outcome.result(SPIN_THREAD_TIMEOUT)
    except TimeoutError:
        raise Lmm3dpError(
            ErrorCode.TIMEOUT, f"The node {node.get_name()} has stopped spinning. Restart it."
        ) from None


async def in_worker(node: Node, function: Callable[[], T]) -> T:
    """Await `function` from a callback, while the node keeps spinning."""
    outcome: concurrent.futures.Future[T] = concurrent.futures.Future()
    finished = Future(executor=node.executor)

    def work() -> None:
        _settle(outcome, function)
        finished.set_result(None)
        node.executor.wake()

    threading.Thread(target=work, daemon=True).start()
    await finished
    return outcome.result()


@contextmanager
def subscribed(
    node: Node,
    message_type: type,
    topic: str,
    callback: Callable[[Any], None],
    qos: QoSProfile,
    raw: bool = False,
) -> Iterator[None]:
    """Listen for the length of a block only, so that an idle node costs nothing."""
    subscription = on_spin_thread(
        node, lambda: node.create_subscription(message_type, topic, callback, qos, raw=raw)
    )
    try:
        yield
    finally:
        on_spin_thread(node, lambda: node.destroy_subscription(subscription))


def _settle(outcome: concurrent.futures.Future[T], function: Callable[[], T]) -> None:
    try:
        outcome.set_result(function())
    except Exception as error:
        outcome.set_exception(error)
