"""Which proxy of the environment, if any, leads to a server."""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.request import getproxies, proxy_bypass

import httpx2

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

_THIS_MACHINE = ("127.0.0.0/8", "::1", "0.0.0.0")


@dataclass(frozen=True)
class Proxy:
    variable: str
    url: str = field(repr=False)  # it may hold a password


def proxy_for(scheme: str, host: str, port: int | None) -> Proxy | None:
    """The client's own choice would fail on any variable that it cannot use, needed or not."""
    proxies = getproxies()
    exempt = [*_THIS_MACHINE, *proxies.get("no", "").split(",")]
    if host == "localhost" or _is_within(host, exempt) or proxy_bypass(f"{host}:{port}"):
        return None
    for kind in (scheme, "all"):
        if url := proxies.get(kind, "").strip():
            # GNOME exports socks://, and means SOCKS 5.
            url = url.replace("socks://", "socks5h://") if "://" in url else f"http://{url}"
            return Proxy(f"{kind}_proxy", url)
    return None


def transport_through(proxy: Proxy | None) -> httpx2.HTTPTransport:
    if not proxy:
        return httpx2.HTTPTransport()
    try:
        return httpx2.HTTPTransport(proxy=proxy.url)
    except (ValueError, httpx2.InvalidURL):
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            f"{proxy.variable} is no URL of an HTTP or SOCKS 5 proxy. Correct it, or add the "
            "model's server to no_proxy.",
        ) from None


def _is_within(host: str, networks: list[str]) -> bool:
    for network in networks:
        with suppress(ValueError):  # either is a name
            address = ipaddress.ip_address(host.strip("[]"))
            if address in ipaddress.ip_network(network.strip(), strict=False):
                return True
    return False
