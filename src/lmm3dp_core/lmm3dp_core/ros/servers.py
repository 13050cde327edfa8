"""Servers whose results have `success`, `error_code` and `message`, around plain functions."""

import ctypes
import gc
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from threading import Event
from typing import Any
from uuid import uuid4

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.motion import HALTING_TIME
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.ros.ownership import claim
from lmm3dp_core.ros.pulse import VITAL, announce, watch, while_alive
from lmm3dp_core.ros.threads import in_worker

RESULT_TIMEOUT = 30  # seconds for which an ended goal, and the cloud in it, are kept
HANDOVER_TIME = 1.0  # for word to arrive that the goal before has given up the arm

# work(goal, result, cancel, publish_feedback) fills in the result, or raises Lmm3dpError.
GoalWork = Callable[[Any, Any, Event, Callable[[Any], None]], None]

_libc = ctypes.CDLL(None)


class GoalServer(ActionServer):
    """Runs one goal at a time, in a thread. Another is aborted with BUSY, as is one that comes
    while another action's goal has the arm.

    When another node of the graph dies, the goal is halted, and aborted with NODE_UNAVAILABLE.
    When the client that it names dies, it is halted too.
    """

    def __init__(
        self,
        node: Node,
        action_type: type,
        name: str,
        work: GoalWork,
        on_end: Callable[[Any], None] = lambda _result: None,
    ) -> None:
        """`on_end` gets the final result of each goal that `work` was given."""
        self._on_end = on_end
        self._host = node
        self._name = name
        self._work = work
        self._running: ServerGoalHandle | None = None
        self._cancel = Event()
        self._closed = False
        self._lost = ""
        self._begun = False
        self._robot_clock = robot_clock(node)
        self._claim, self._own_pulse = claim(node, name), watch(node, name)
        super().__init__(
            node,
            action_type,
            name,
            self._run,
            cancel_callback=self._on_cancel,
            result_timeout=RESULT_TIMEOUT,
        )
        announce(node, name)
        for other in set(VITAL) - {name}:
            watch(node, other).on_loss.append(self._on_loss)

    def close(self, timeout: float) -> None:
        """Take no more goals; cancel the running one, and wait for it to end."""
        self._closed = True
        self._cancel.set()
        deadline = time.monotonic() + timeout
        while self._running is not None and time.monotonic() < deadline:
            time.sleep(0.1)  # long enough, too, for the result to leave

    async def _run(self, handle: ServerGoalHandle) -> Any:
        result = self.action_type.Result()
        owner = getattr(handle.request, "owner", "") or uuid4().hex
        if self._running is None and self._claim.rival_of(owner):
            await in_worker(self._host, lambda: self._await_handover(owner))
        if refusal := self._why_busy(owner):
            result.error_code, result.message = int(ErrorCode.BUSY), refusal
            handle.abort()
            return result

        self._running, self._cancel, self._lost, self._begun = handle, Event(), "", False
        self._claim.take(owner)
        if handle.is_cancel_requested:
            self._cancel.set()
        await _fill_outcome(self._host, result, lambda: self._carry_out(handle, result))
        if self._lost and not result.success:
            # Whoever stops the arm has only now learnt of the loss too.
            await in_worker(self._host, lambda: self._robot_clock.sleep(HALTING_TIME))
            result.error_code = int(ErrorCode.NODE_UNAVAILABLE)
            result.message = (
                f"The node that serves {self._lost} has died, so the arm has stopped. "
                "Send the task again: it waits for the node to be back."
            )
        self._claim.release()
        if self._begun:
            await in_worker(self._host, lambda: self._on_end(result))
        await in_worker(self._host, _release_memory)
        if result.success:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        self._running = None
        return result

    def _await_handover(self, owner: str) -> None:
        self._robot_clock.wait_until(lambda: not self._claim.rival_of(owner), HANDOVER_TIME)

    def _why_busy(self, owner: str) -> str:
        if self._own_pulse.servers > 1:
            return (
                f"Two graphs on this ROS domain serve {self._name}, so neither moves its arm. "
                "Stop one, or give it another ROS_DOMAIN_ID."
            )
        if rival := self._claim.rival_of(owner):
            return f"A goal of {rival} has the arm. Wait for it to end, or cancel it."
        if self._running is not None or self._closed:
            return f"{self._name} is busy with another goal. Wait for it, or cancel it."
        return ""

    def _carry_out(self, handle: ServerGoalHandle, result: Any) -> None:
        client = getattr(handle.request, "client", "")
        with while_alive(self._host, client, self._cancel) if client else nullcontext() as pulse:
            self._begun = True
            self._work(handle.request, result, self._cancel, handle.publish_feedback)
            if pulse and pulse.losses and result.error_code:
                result.message = f"The client that sent this has died. {result.message}"

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if handle is self._running:
            self._cancel.set()
        return CancelResponse.ACCEPT

    def _on_loss(self, name: str) -> None:
        if not self._cancel.is_set():
            self._lost = name
            self._cancel.set()


def serve(node: Node, service_type: type, name: str, work: Callable[[Any, Any], None]) -> None:
    """Offer `work(request, response)`, which runs in a thread, one request at a time."""

    async def respond(request: Any, response: Any) -> Any:
        await _fill_outcome(node, response, lambda: work(request, response))
        return response

    node.create_service(
        service_type, name, respond, callback_group=MutuallyExclusiveCallbackGroup()
    )
    if name in VITAL:
        announce(node, name)


async def _fill_outcome(node: Node, result: Any, work: Callable[[], None]) -> None:
    try:
        await in_worker(node, work)
    except Lmm3dpError as error:
        _fail(result, error)
    except Exception as error:
        node.get_logger().error(traceback.format_exc())
        cause = f"{type(error).__name__} in {node.get_name()}; its log has the details."
        _fail(result, Lmm3dpError(ErrorCode.INTERNAL, cause))
    else:
        result.success = not getattr(result, "error_code", ErrorCode.NONE)


def _release_memory() -> None:
    """An error's traceback holds images in a cycle, and glibc keeps what threads have freed."""
    gc.collect()
    _libc.malloc_trim(0)


def _fail(result: Any, error: Lmm3dpError) -> None:
    if hasattr(result, "error_code"):
        result.error_code, result.message = int(error.code), error.message
    else:  # a Trigger
        result.message = str(error)
