"""Blocking calls of actions and services, each with a bound. Never make one from a callback.

Once a server is up, the bounds are by the robot's clock.
"""

from collections.abc import Callable
from threading import Event
from typing import Any, NamedTuple

from rclpy.action import ActionClient
from rclpy.node import Node

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.ros.pulse import watch
from lmm3dp_core.ros.threads import on_spin_thread, wait_until

STARTUP_TIMEOUT = 180.0  # for a node to load its networks on a busy machine
REPLY_TIMEOUT = 10.0  # for a server to accept a goal, or to end a cancelled one


class GoalRejected(Lmm3dpError):
    """The server is there, and will not take the goal."""


class NoResult(Lmm3dpError):
    """The server has answered a cancel, and gives no result."""


class SentGoal(NamedTuple):
    handle: Any
    response: Any  # a future
    gone: Callable[[], bool]  # whether the server has died since


class ActionLink(ActionClient):
    """An action client that knows its node and its name, and when its server has died."""

    def __init__(self, node: Node, action_type: type, name: str) -> None:
        self.node, self.name, self.watch = node, name, watch(node, name)
        self.clock = robot_clock(node)
        super().__init__(node, action_type, name)

    def server_is_ready(self) -> bool:
        return bool(super().server_is_ready()) and not self.watch.dead


class ServiceLink:
    """The same for a service."""

    def __init__(self, node: Node, service_type: type, name: str) -> None:
        self.node, self.name, self.watch = node, name, watch(node, name)
        self.client, self.clock = node.create_client(service_type, name), robot_clock(node)

    def server_is_ready(self) -> bool:
        return bool(self.client.service_is_ready()) and not self.watch.dead


def connect_action(
    node: Node, action_type: type, name: str, timeout: float = STARTUP_TIMEOUT
) -> ActionLink:
    """A client, once its server is up."""
    client = ActionLink(node, action_type, name)
    if not client.wait_for_server(timeout):
        raise _unavailable(client)
    return client


def connect_service(
    node: Node, service_type: type, name: str, timeout: float = STARTUP_TIMEOUT
) -> ServiceLink:
    """A client, once its server is up."""
    client = ServiceLink(node, service_type, name)
    if not wait_until(client.server_is_ready, timeout):
        raise _unavailable(client)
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
        raise _unavailable(client)
    forward = on_feedback and (lambda message: on_feedback(message.feedback))
    accepted = on_spin_thread(client.node, lambda: client.send_goal_async(goal, forward))
    client.clock.wait_until(lambda: accepted.done() or gone(), REPLY_TIMEOUT)
    if not accepted.done():
        # Should the server take the goal after all, nobody would be watching it.
        accepted.add_done_callback(lambda late: late.result().cancel_goal_async())
        raise _unavailable(client)
    handle = accepted.result()
    if not handle.accepted:
        raise GoalRejected(
            ErrorCode.NODE_UNAVAILABLE, f"{client.name} rejected the goal. Its log says why."
        )
    return SentGoal(handle, on_spin_thread(client.node, handle.get_result_async), gone)


def await_result(
    client: ActionLink,
    sent: SentGoal,
    cancel: Event,
    timeout: float,
    *,
    by_the_wall: bool = False,
    ending_time: float = REPLY_TIMEOUT,
) -> Any:
    """The second half of `call_action`.

    A `timeout` that a user gave is `by_the_wall`. A server that has answered a cancel has
    `ending_time` for its result.
    """
    handle, response, gone = sent

    def ended() -> bool:
        return bool(response.done() or gone())

    def stop() -> bool:
        answer = on_spin_thread(client.node, handle.cancel_goal_async)
        client.clock.wait_until(lambda: ended() or answer.done(), REPLY_TIMEOUT)
        if answer.done():
            client.clock.wait_until(ended, ending_time)
        return bool(answer.done())

    try:
        (wait_until if by_the_wall else client.clock.wait_until)(ended, timeout, cancel)
    except KeyboardInterrupt:
        stop()
        raise
    if response.done():
        return response.result()
    answered = stop()  # even if it seems gone: it may be only the network that has lapsed
    if gone() and not response.done():
        raise _unavailable(client)
    if not response.done():
        raise (NoResult if answered else Lmm3dpError)(
            ErrorCode.NODE_UNAVAILABLE,
            f"{client.name} did not confirm a cancel. "
            + _advice(client, "Check that the arm is at rest."),
        )
    if not cancel.is_set():
        raise Lmm3dpError(
            ErrorCode.TIMEOUT,
            f"{client.name} took over {timeout:.0f} s, and was cancelled. "
            + _advice(client, "If the machine is busy, close other programs."),
        )
    return response.result()


def call_service(link: ServiceLink, request: Any, cancel: Event, timeout: float) -> Any:
    """The service's response."""
    gone = _gone_from_now(link)
    response = link.client.call_async(request)
    link.clock.wait_until(lambda: response.done() or gone(), timeout, cancel)
    if response.done():
        return response.result()
    link.client.remove_pending_request(response)
    raise_if_cancelled(cancel)
    raise _unavailable(link)


def raise_if_failed(result: Any) -> None:
    """Raise the error that a result of `lmm3dp_interfaces` carries."""
    if not result.success:
        raise Lmm3dpError(ErrorCode(result.error_code or ErrorCode.INTERNAL), result.message)


def _gone_from_now(link: ActionLink | ServiceLink) -> Callable[[], bool]:
    """A server that has died and come back knows nothing of what it was asked."""
    losses = link.watch.losses
    if losses:  # its pulse may be heard again before DDS has matched its topics
        wait_until(lambda: link.watch.dead or link.server_is_ready(), REPLY_TIMEOUT)
    return lambda: link.watch.losses > losses or not link.server_is_ready()


def _unavailable(link: ActionLink | ServiceLink) -> Lmm3dpError:
    advice = _advice(link, "Check that its node is running, with the same ROS_DOMAIN_ID.")
    return Lmm3dpError(ErrorCode.NODE_UNAVAILABLE, f"{link.name} does not answer. {advice}")


def _advice(link: ActionLink | ServiceLink, usual: str) -> str:
    return link.clock.advice(usual) if link.clock.frozen else usual
