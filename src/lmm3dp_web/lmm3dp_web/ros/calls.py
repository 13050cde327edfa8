"""A call of one of the planner's services."""

from threading import Event
from typing import Any

from lmm3dp_core.ros import ServiceLink, call_service, raise_if_failed

TIMEOUT = 170.0  # a model may be asked, or an encoder loaded; a page waits a little longer


def ask(service: ServiceLink, request: Any, timeout: float = TIMEOUT) -> Any:
    """The response of a call that has succeeded."""
    response = call_service(service, request, Event(), timeout)
    raise_if_failed(response)
    return response
