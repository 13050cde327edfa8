"""A ROS domain that no other graph is on, so that a demo or a test never commands a real arm."""

import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

# Valid on Linux, and beyond the 0 to 101 that people choose from.
DOMAINS = range(215, 232)
# By the DDS standard, each domain has its own block of UDP ports.
FIRST_PORT, PORTS_PER_DOMAIN = 7400, 250
# Each of these can lead a node to other machines.
WIDENING = (
    "LMM3DP_DISCOVERY_RANGE",
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)


@contextmanager
def private_domain() -> Iterator[None]:
    """Within the block, new nodes of this process and its children find only each other."""
    before = dict(os.environ)
    with _claim_free_domain() as domain:
        for name in WIDENING:
            os.environ.pop(name, None)
        os.environ.update(
            ROS_DOMAIN_ID=str(domain),
            ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
            RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
        )
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)


@contextmanager
def _claim_free_domain() -> Iterator[int]:
    for domain in DOMAINS:
        if str(domain) == os.environ.get("ROS_DOMAIN_ID"):
            continue
        *ports, claim = range(
            FIRST_PORT + PORTS_PER_DOMAIN * domain, FIRST_PORT + PORTS_PER_DOMAIN * (domain + 1)
        )
        with ExitStack() as held:
            try:
                held.enter_context(_bound(claim))  # keeps out the next caller until we are done
                for port in ports:
                    with _bound(port):
                        pass
            except OSError:
                continue
            yield domain
            return
    raise Lmm3dpError(
        ErrorCode.BUSY,
        f"The ROS domains {DOMAINS[0]} to {DOMAINS[-1]} are all in use. Stop another demo.",
    )


@contextmanager
def _bound(port: int) -> Iterator[None]:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", port))
        yield
