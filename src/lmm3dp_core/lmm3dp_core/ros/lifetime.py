"""A node from its start to a clean end."""

import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.action import ActionClient, ActionServer
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from lmm3dp_core.checkpoints import current_checkpoint
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.kitchen_folder import kitchen_folder
from lmm3dp_core.kitchen_settings import layered_settings
from lmm3dp_core.roles import take_role
from lmm3dp_core.ros.servers import GoalServer
from lmm3dp_core.settings import Settings
from lmm3dp_core.signals import interrupt_once

STOP_TIMEOUT = 3.0  # below the 5 s after which `ros2 launch` loses patience
KILL_TIMEOUT = 5  # a node whose parent has died has nobody else to kill it


def run_node(name: str, start: Callable[[Node], object]) -> NoReturn:
    """A node's `main`: `start(node)` sets it up, and may block. It then runs until a signal.

    It ends at once, unheard by any other node, if this machine runs its like on the same domain.
    """
    interrupted = interrupt_once(KILL_TIMEOUT)
    try:
        with take_role(name), spinning_node(name, sys.argv) as node:
            _kept_alive = start(node)
            gc.freeze()  # so that the collection after each goal skips the libraries' objects
            while True:
                time.sleep(0.2)  # an endless wait would miss a signal that another thread takes
    except KeyboardInterrupt:
        pass
    except Lmm3dpError as error:
        print(error, file=sys.stderr)
        _exit(1)
    except Exception:
        # A compiled library that is being imported turns the interrupt into an error of its own.
        if not interrupted.is_set():
            raise
    _exit(0)


@contextmanager
def spinning_node(name: str, argv: list[str] | None = None) -> Iterator[Node]:
    """A node that spins in the background. Its goals are cancelled before it goes."""
    context = Context()
    # rclpy's signal handlers end the context at once, before a cancel could reach the arm.
    rclpy.init(args=argv or [], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name, context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    stop = threading.Event()
    spinner = threading.Thread(target=_spin, args=(executor, stop), daemon=True)
    spinner.start()
    try:
        yield node
    finally:
        for server in list(node.waitables):
            if isinstance(server, GoalServer):
                server.close(STOP_TIMEOUT)
        executor.create_task(stop.set)
        spinner.join(STOP_TIMEOUT)
        # The node's own clean-up skips actions, which would leave DDS's shared memory behind.
        for action in list(node.waitables):
            if isinstance(action, ActionClient | ActionServer):
                action.destroy()
        node.destroy_node()
        rclpy.shutdown(context=context, uninstall_handlers=False)


def read_parameter(node: Node, name: str) -> str:
    """A start-up parameter as text; empty if it was not given."""
    if not node.has_parameter(name):
        node.declare_parameter(name, "", ParameterDescriptor(read_only=True, dynamic_typing=True))
    return str(node.get_parameter(name).value)


def read_settings(node: Node) -> Settings:
    """By the parameters `defaults`, `profile`, `kitchen`, `config` and `cameras`."""
    paths = [read_parameter(node, name) for name in ("defaults", "profile", "config")]
    if not any(paths):
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION, "Name the settings file: --ros-args -p config:=FILE"
        )
    defaults, profile, config = (Path(path) if path else None for path in paths)
    settings = layered_settings(defaults, profile, _read_kitchen(node), config)
    cameras = read_parameter(node, "cameras")
    return settings.with_cameras(cameras.split(",")) if cameras else settings


def read_checkpoint(node: Node) -> Callable[[], Path]:
    """Gives the folder that the parameter `checkpoint` names, or else the one current by then."""
    named, shipped = (read_parameter(node, name) for name in ("checkpoint", "shipped_checkpoint"))
    kitchen = _read_kitchen(node)
    return lambda: Path(named) if named else current_checkpoint(Path(shipped), kitchen)


def _read_kitchen(node: Node) -> Path | None:
    kitchen = read_parameter(node, "kitchen")
    return kitchen_folder(kitchen) if kitchen else None


def _spin(executor: SingleThreadedExecutor, stop: threading.Event) -> None:
    try:
        while not stop.is_set():
            executor.spin_once()
    except Exception:
        # A deaf node must not look alive: its death stops the whole graph.
        with suppress(OSError):  # its terminal may be gone
            traceback.print_exc()
        _exit(1)


def _exit(status: int) -> NoReturn:
    """At once: Python takes seconds to unload torch, and `ros2 launch` would kill it."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
