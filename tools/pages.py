"""The one reader of web pages. It connects only to public addresses, and to the hosts that the operator allows."""

import asyncio
import ipaddress
import socket
from dataclasses import dataclass

import httpx

from ..evidence.passages import Page
from ..runtime.errors import CallFailed
from ..runtime.settings import Operator
from .http import network_faults, status_fault, tls
from .source import Scope

MOST_BYTES = 50_000_000
_MOST_REDIRECTS = 10


class Refused(CallFailed):
    """The address may not be fetched."""


@dataclass(frozen=True)
class Download:
    url: str
    body: bytes
    media_type: str
    charset: str | None


async def read_page(url: str, operator: Operator, scope: Scope | None = None) -> Page:
    from .documents import parse_document

    got = await download(url, operator, scope or Scope())
    name = httpx.URL(got.url).path.rsplit("/", 1)[-1]
    document = await asyncio.to_thread(parse_document, got.body, name, got.media_type, got.charset)
    return Page(url, document.title, document.text)


async def download(url: str, operator: Operator, scope: Scope) -> Download:
    # A client for each download: a pooled connection to one address would serve every name that shares it.
    async with httpx.AsyncClient(verify=await asyncio.to_thread(tls), timeout=None) as client:
        for _ in range(_MOST_REDIRECTS):
            with network_faults(url):
                response = await client.send(await _checked_request(url, operator, scope), stream=True)
                if not response.has_redirect_location:
                    return await _receive(url, response)
                await response.aclose()
            url = str(httpx.URL(url).join(response.headers["location"]))
    raise CallFailed(f"{url} redirects without end")


async def checked_address(url: httpx.URL, operator: Operator) -> str:
    """The address to connect to. Connecting by name would let its owner change the answer after the check."""
    if url.scheme not in ("http", "https") or not url.host:
        raise Refused(f"{url} is not an http or https address")
    try:
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise CallFailed(f"{url.host} was not found") from None
    addresses = sorted({str(entry[4][0]) for entry in found}, key=lambda address: ":" in address)
    allowed = {url.host, f"{url.host}:{url.port}"} & {host.lower() for host in operator.allow_hosts}
    if not allowed and not all(map(is_public, addresses)):
        raise Refused(f"{url.host} is not a public address. The operator can allow it in FANFOLD_ALLOW_HOSTS")
    return addresses[0]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


async def _checked_request(address: str, operator: Operator, scope: Scope) -> httpx.Request:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        raise Refused(f"{address} is not a valid address") from None
    if not scope.admits_url(address):
        raise Refused(f"{address} is outside the allowed domains")
    return httpx.Request(
        "GET",
        url.copy_with(host=await checked_address(url, operator)),
        headers={"Host": url.netloc.decode(), "User-Agent": "Mozilla/5.0 (compatible; fanfold)"},
        extensions={"sni_hostname": url.raw_host.decode()},
    )


async def _receive(url: str, response: httpx.Response) -> Download:
    if not response.is_success:
        raise status_fault(url, response)
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MOST_BYTES:
            raise CallFailed(f"{url} is larger than the limit of {MOST_BYTES // 1_000_000} MB")
    media_type = response.headers.get("content-type", "").split(";")[0].strip().lower()
    return Download(url, bytes(body), media_type, response.charset_encoding)
