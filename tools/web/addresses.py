"""The address rule: only public addresses are fetched, and the hosts that the operator allows."""

import asyncio
import re
import socket
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from ...runtime.errors import CallFailed
from ...runtime.settings import Operator

# Cloud platforms' own services, which some or all versions of Python count as global.
_PLATFORM_NETWORKS = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))
_HOST = re.compile(rb"[\w.:-]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Refused(CallFailed):
    """The address may not be fetched."""


class NotFound(CallFailed):
    """The host's name has no address."""


def web_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        if url.scheme in _DEFAULT_PORTS and _HOST.fullmatch(url.raw_host) and url.host and 0 <= (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise Refused(f"{address} is not an http or https address")


async def checked_address(url: httpx.URL, operator: Operator) -> str:
    """The address to connect to. Connecting by name would let its owner change the answer after the check."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise NotFound(f"{url.host} was not found") from None
    addresses = sorted({str(entry[4][0]) for entry in found}, key=lambda address: ":" in address)
    if not is_allowed(url, operator) and not all(map(is_public, addresses)):
        raise Refused(f"{url.host} is not a public address. The operator can allow it in FANFOLD_ALLOW_HOSTS")
    return addresses[0]


def is_allowed(url: httpx.URL, operator: Operator) -> bool:
    host = f"[{url.host}]" if ":" in url.host else url.host
    spellings = {url.host, host, f"{host}:{url.port or _DEFAULT_PORTS[url.scheme]}"}
    return any(allowed.lower() in spellings for allowed in operator.allow_hosts)


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip.is_site_local or ip.sixtofour or ip.ipv4_mapped):
        return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or any(ip in net for net in _PLATFORM_NETWORKS))
