"""One HTTP exchange with a site. Every hop obeys the address rule and the run's scope."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from ...runtime.errors import CallFailed
from ...runtime.settings import Operator
from ...runtime.tls import tls
from ..sources.source import Scope
from .addresses import Refused, checked_address, web_url
from .http import network_faults, status_fault

MOST_BYTES = 50_000_000
_MOST_REDIRECTS = 10
_HEADERS = {"user-agent": "Mozilla/5.0 (compatible; fanfold)", "accept": "*/*", "accept-encoding": "gzip"}


class OutOfScope(Refused):
    """The address, or one that it redirects to, is outside the run's domains."""


@dataclass(frozen=True)
class Download:
    """`url` is where the redirects ended."""

    url: str
    body: bytes
    media_type: str
    charset: str | None


async def download(
    url: str,
    operator: Operator,
    scope: Scope,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
) -> Download:
    """A redirect is followed with a plain GET."""
    for _ in range(_MOST_REDIRECTS + 1):
        target = web_url(url)
        if not scope.admits_url(str(target)):
            raise OutOfScope(f"{target.host} is outside the domains that this run may read")
        request = httpx.Request(
            method,
            target.copy_with(host=await checked_address(target, operator)),
            headers={**(headers or {}), **_HEADERS, "host": target.netloc.decode()},
            content=body,
            extensions={"sni_hostname": target.raw_host.decode()},
        )
        # A client for each hop: a pooled connection to one address would serve every name that shares it.
        async with httpx.AsyncClient(verify=await asyncio.to_thread(tls), timeout=None) as client:
            with network_faults(url):
                response = await client.send(request, stream=True)
                if not response.has_redirect_location:
                    return await _receive(url, response)
        url, method, headers, body = str(target.join(response.headers["location"])), "GET", None, None
    raise CallFailed(f"{url} redirects without end")


async def _receive(url: str, response: httpx.Response) -> Download:
    if not response.is_success:
        raise status_fault(url, response)
    # Other codings, and gzip within gzip, can unpack one chunk to gigabytes before it is counted.
    codings = response.headers.get_list("content-encoding", split_commas=True)
    if len(codings) > 1 or {"br", "zstd"} & {coding.lower() for coding in codings}:
        raise CallFailed(f"{url} is compressed in a way that was not asked for")
    too_large = CallFailed(f"{url} is larger than the limit of {MOST_BYTES // 1_000_000} MB")
    if int(response.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MOST_BYTES:
            raise too_large
    media_type = response.headers.get("content-type", "").split(";")[0].strip().lower()
    return Download(url, bytes(body), media_type, response.charset_encoding)
