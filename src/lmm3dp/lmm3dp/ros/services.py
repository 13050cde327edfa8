"""One call of one of the graph's services."""

from threading import Event

from rclpy.node import Node
from std_srvs.srv import Trigger

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import call_service, connect_service, raise_if_failed
from lmm3dp_interfaces.srv import InjectFault

DISCOVERY_TIME, TIMEOUT = 10.0, 60.0


def trigger(node: Node, name: str) -> str:
    """The reply's message. A failure's message starts with its error's name."""
    client = connect_service(node, Trigger, name, DISCOVERY_TIME)
    reply = call_service(client, Trigger.Request(), Event(), TIMEOUT)
    if not reply.success:
        code, _, message = reply.message.partition(": ")
        raise Lmm3dpError(ErrorCode.__members__.get(code, ErrorCode.INTERNAL), message or code)
    return str(reply.message)


def inject_fault(node: Node, fault: str, target: str = "") -> str:
    client = connect_service(node, InjectFault, "/simulator/inject_fault", DISCOVERY_TIME)
    # Bytes that are not text would crash the conversion to a message.
    fault, target = (text.encode(errors="replace").decode() for text in (fault, target))
    reply = call_service(client, InjectFault.Request(fault=fault, target=target), Event(), TIMEOUT)
    raise_if_failed(reply)
    return str(reply.message)
