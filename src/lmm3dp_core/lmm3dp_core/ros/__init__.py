"""What the nodes share. One thread spins each node and never blocks; long work has its own."""

from lmm3dp_core.ros.clients import (
    STARTUP_TIMEOUT,
    ActionLink,
    ServiceLink,
    call_action,
    call_service,
    connect_action,
    connect_service,
    raise_if_failed,
)
from lmm3dp_core.ros.display import WatchedTopic
from lmm3dp_core.ros.lifetime import (
    read_checkpoint,
    read_parameter,
    read_settings,
    run_node,
    spinning_node,
)
from lmm3dp_core.ros.robot_state import read_robot_state
from lmm3dp_core.ros.servers import GoalServer, serve
from lmm3dp_core.ros.threads import in_worker, subscribed, wait_until

__all__ = [
    "STARTUP_TIMEOUT",
    "ActionLink",
    "GoalServer",
    "ServiceLink",
    "WatchedTopic",
    "call_action",
    "call_service",
    "connect_action",
    "connect_service",
    "in_worker",
    "raise_if_failed",
    "read_checkpoint",
    "read_parameter",
    "read_robot_state",
    "read_settings",
    "run_node",
    "serve",
    "spinning_node",
    "subscribed",
    "wait_until",
]
