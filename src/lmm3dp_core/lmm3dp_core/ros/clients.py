"""Blocking calls of actions and services, each with a bound. Never make one from a callback."""

from collections.abc import Callable
from threading import Event
from typing import Any, NamedTuple

from rclpy.action import ActionClient
from rclpy.node import Node

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros.pulse import watch
from lmm3dp_core.ros.threads import on_spin_thread, wait_until

STARTUP_TIMEOUT = 180.0  # for a node to load its networks on a busy machine
REPLY_TIMEOUT = 10.0  # for a server to accept a goal, or to end a cancelled one


class GoalRejected(Lmm3dpError):
    """The server is there, and will not take the goal."""


class SentGoal(NamedTuple):
    handle: Any
    response: Any  # a future
    gone: Callable[[], bool]  # whether the server has died since


class ActionLink(ActionClient):
    """An action client that knows its node and its name, and when its server has died."""

    def __init__(self, node: Node, action_type: type, name: str) -> None:
        self.node, self.name, self.watch = node, name, watch(node, name)
        super().__init__(node, action_type, name)

    def server_is_ready(self) -> bool:
        return bool(super().server_is_ready()) and not self.watch.dead


class ServiceLink:
    """The same for a service."""

    def __init__(self, node: Node, service_type: type, name: str) -> None:
        self.node, self.name, self.watch = node, name, watch(node, name)
        self.client = node.create_client(service_type, name)

    def server_is_ready(self) -> bool:
        return bool(self.client.service_is_ready()) and not self.watch.dead


def connect_action(
    node: Node, action_type: type, name: str, timeout: float = STARTUP_TIMEOUT
) -> ActionLink:
    """A client, once its server is up."""
    client = ActionLink(node, action_type, name)
    if not client.wait_for_server(timeout):
        raise _unavailable(name)
    return client


def connect_service(
    node: Node, service_type: type, name: str, timeout: float = STARTUP_TIMEOUT
) -> ServiceLink:
    """A client, once its server is up."""
    client = ServiceLink(node, service_type, name)
    if not wait_until(client.server_is_ready, timeout):
        raise _unavailable(name)
    return client


def call_action(
    client: ActionLink,
    goal: Any,
    cancel: Event,
    timeout: float,
    on_feedback: Callable[[Any], None] | None = None,
) -> Any:
    """Send a goal, and return the response: its `status` and its `result`.

    Setting `cancel` cancels the goal, whose response is still awaited. So do the timeout and
    Ctrl-C, which then raise. `on_feedback` runs on the spin thread, and must not block.
    """
    raise_if_cancelled(cancel)
    return await_result(client, send_goal(client, goal, on_feedback), cancel, timeout)


def send_goal(
    client: ActionLink, goal: Any, on_feedback: Callable[[Any], None] | None = None
) -> SentGoal:
    """Returns once the server has accepted it."""
    gone = _gone_from_now(client)
    if gone():
        raise _unavailable(client.name)
    forward = on_feedback and (lambda message: on_feedback(message.feedback))
    accepted = on_spin_thread(client.node, lambda: client.send_goal_async(goal, forward))
    wait_until(lambda: accepted.done() or gone(), REPLY_TIMEOUT)
    if not accepted.done():
        # Should the server take the goal after all, nobody would be watching it.
        accepted.add_done_callback(lambda late: late.result().cancel_goal_async())
        raise _unavailable(client.name)
    handle = accepted.result()
    if not handle.accepted:
        raise GoalRejected(
            ErrorCode.NODE_UNAVAILABLE, f"{client.name} rejected the goal. Its log says why."
        )
    return SentGoal(handle, on_spin_thread(client.node, handle.get_result_async), gone)


def await_result(client: ActionLink, sent: SentGoal, cancel: Event, timeout: float) -> Any:
    """The second half of `call_action`."""
    handle, response, gone = sent

    def ended() -> bool:
        return bool(response.done() or gone())

    def stop() -> None:
        on_spin_thread(client.node, handle.cancel_goal_async)
        wait_until(ended, REPLY_TIMEOUT)

    try:
        wait_until(ended, timeout, cancel)
    except KeyboardInterrupt:
        stop()
        raise
    if response.done():
        return response.result()
    stop()  # even if it seems gone: it may be only the network that has lapsed
    if gone() and not response.done():
        raise _unavailable(client.name)
    if not response.done():
        raise Lmm3dpError(
            ErrorCode.NODE_UNAVAILABLE,
            f"{client.name} did not confirm a cancel. Check that the arm is at rest.",
        )
    if not cancel.is_set():
        raise Lmm3dpError(
            ErrorCode.TIMEOUT, f"{client.name} took over {timeout:.0f} s, and was cancelled."
        )
    return response.result()


def call_service(link: ServiceLink, request: Any, cancel: Event, timeout: float) -> Any:
    """The service's response."""
    gone = _gone_from_now(link)
    response = link.client.call_async(request)
    wait_until(lambda: response.done() or gone(), timeout, cancel)
    if response.done():
        return response.result()
    link.client.remove_pending_request(response)
    raise_if_cancelled(cancel)
    raise _unavailable(link.name)


def raise_if_failed(result: Any) -> None:
    """Raise the error that a result of `lmm3dp_interfaces` carries."""
    if not result.success:
        raise Lmm3dpError(ErrorCode(result.error_code or ErrorCode.INTERNAL), result.message)


def _gone_from_now(link: ActionLink | ServiceLink) -> Callable[[], bool]:
    """A server that has died and come back knows nothing of what it was asked."""
    losses = link.watch.losses
    return lambda: link.watch.losses > losses or not link.server_is_ready()


def _unavailable(name: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.NODE_UNAVAILABLE,
        f"{name} does not answer. Check that its node is running, with the same ROS_DOMAIN_ID.",
    )
