"""One process for each role on a ROS domain of this machine.

A role is a name in the kernel's table of sockets. It leaves no file, and falls vacant at the moment
that its process ends, however that ends. A process that is merely slow never seems dead.
"""

import errno
import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

_POLL_PERIOD = 0.1


def take_role(role: str) -> socket.socket:
    """The role is held until the socket is closed."""
    holder = _bind(_address(role), role)
    holder.listen(socket.SOMAXCONN)  # a watcher waits in this queue, and is never answered
    return holder


def check_vacant(roles: Iterable[str]) -> None:
    """Raises if one of them is held, or reserved."""
    with reserved(roles):
        pass


@contextmanager
def reserved(roles: Iterable[str]) -> Iterator[None]:
    """For whoever starts their holders, which take seconds to load, and may be started again."""
    with ExitStack() as held:
        for role in roles:
            held.enter_context(_bind(f"{_address(role)}/reserved", role))
            _bind(_address(role), role).close()
        yield


def when_vacated(role: str, callback: Callable[[], object]) -> None:
    """From now on, a thread calls `callback` each time that a holder of the role ends."""
    address = _address(role)

    def follow() -> None:
        while True:
            with socket.socket(socket.AF_UNIX) as line:
                if line.connect_ex(address) == 0:
                    with suppress(ConnectionError):
                        line.recv(1)
                    callback()
            time.sleep(_POLL_PERIOD)

    Thread(target=follow, daemon=True).start()


def _bind(address: str, role: str) -> socket.socket:
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(address)
    except OSError as error:
        holder.close()
        if error.errno != errno.EADDRINUSE:
            raise
        raise Lmm3dpError(
            ErrorCode.BUSY,
            f"A graph is already running on ROS domain {_domain()}, with its own {role}. Use that "
            "graph, stop it with Ctrl-C, or set another ROS_DOMAIN_ID.",
        ) from None
    return holder


def _domain() -> str:
    return os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0") or "0"


def _address(role: str) -> str:
    return f"\0lmm3dp/{_domain()}/{role}"
