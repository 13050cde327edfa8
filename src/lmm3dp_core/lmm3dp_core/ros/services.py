"""One call of one of the graph's services."""

from functools import cache
from threading import Event
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import ServiceLink, call_service, raise_if_failed, wait_until
from lmm3dp_interfaces.srv import InjectFault

DISCOVERY_TIME, TIMEOUT = 10.0, 60.0
TASK_TIMEOUT = 3600.0

# A node keeps each client that it has made.
link = cache(ServiceLink)


def as_text(typed: str) -> str:
    """Bytes that are not text would crash the conversion to a message."""
    return typed.encode(errors="replace").decode()


def trigger(node: Node, name: str) -> str:
    """The reply's message. A failure's message starts with its error's name."""
    reply = _call(node, Trigger, name, Trigger.Request())
    if not reply.success:
        code, _, message = reply.message.partition(": ")
        raise Lmm3dpError(ErrorCode.__members__.get(code, ErrorCode.INTERNAL), message or code)
    return str(reply.message)


def inject_fault(node: Node, fault: str, target: str = "") -> str:
    request = InjectFault.Request(fault=as_text(fault), target=as_text(target))
    reply = _call(node, InjectFault, "/simulator/inject_fault", request)
    raise_if_failed(reply)
    return str(reply.message)


def _call(node: Node, service_type: type, name: str, request: Any) -> Any:
    client = link(node, service_type, name)
    wait_until(client.server_is_ready, DISCOVERY_TIME)
    return call_service(client, request, Event(), TIMEOUT)
