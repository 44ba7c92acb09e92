"""One HTTP exchange with a site. Every hop obeys the address rule and the run's scope."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from urllib.request import getproxies, proxy_bypass

import httpx

from ...runtime.errors import CallFailed
from ...runtime.settings import Operator
from ...runtime.tls import tls
from ..sources.source import Scope
from .addresses import NotFound, Refused, checked_address, is_allowed, web_url
from .http import network_faults, status_fault

MOST_BYTES = 50_000_000
_MOST_REDIRECTS = 10
_HEADERS = {"accept": "*/*", "accept-encoding": "gzip"}

Permit = Callable[[httpx.URL], Awaitable[None]]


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
    permit: Permit | None = None,
) -> Download:
    """A redirect is followed with a plain GET, and with the cookies set on the way. `permit` may refuse any hop."""
    cookies = httpx.Cookies()
    for _ in range(_MOST_REDIRECTS + 1):
        target = web_url(url)
        if not scope.admits_url(str(target)):
            part = "that part of " if scope.of_whole_hosts().admits_url(str(target)) else ""
            raise OutOfScope(f"{part}{target.host} is outside the domains that this run may read")
        proxy = await asyncio.to_thread(_proxy_for, target)
        destination = await _destination(target, operator, proxied=bool(proxy))
        if permit:
            await permit(target)
        headers = {**(headers or {}), **_HEADERS, "user-agent": operator.user_agent, "host": target.netloc.decode()}
        by_name = httpx.Request(method, target, headers=headers, content=body, cookies=cookies)
        # Through a proxy, httpx would use this name to greet the proxy, and not the site.
        extensions = {} if proxy else {"sni_hostname": target.raw_host.decode()}
        request = httpx.Request(method, destination, headers=by_name.headers, content=body, extensions=extensions)
        # A client for each hop: a pooled connection to one address would serve every name that shares it.
        verify = await asyncio.to_thread(tls)
        async with httpx.AsyncClient(verify=verify, timeout=None, proxy=proxy, trust_env=False) as client:
            with network_faults(url):
                response = await client.send(request, stream=True)
                if not response.has_redirect_location:
                    return await _receive(url, response)
        response.request = by_name
        cookies.extract_cookies(response)
        url, method, headers, body = str(target.join(response.headers["location"])), "GET", None, None
    raise CallFailed(f"{url} redirects without end")


def _proxy_for(url: httpx.URL) -> str | None:
    """Chosen here, by name, since httpx would look for the page's address in NO_PROXY."""
    proxies = getproxies()
    if not (proxy := proxies.get(url.scheme) or proxies.get("all")) or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def _destination(url: httpx.URL, operator: Operator, *, proxied: bool) -> httpx.URL:
    """The URL with its checked address for a host, or as it is where a proxy has to be given the name."""
    try:
        address = await checked_address(url, operator)
    except NotFound as error:
        if not proxied:
            raise
        if operator.trust_proxy or is_allowed(url, operator):
            return url
        raise NotFound(f"{error}. If only the proxy can look up names, set FANFOLD_TRUST_PROXY") from None
    # If the name pointed into the intranet by the time the proxy looked it up, the certificate would not match.
    return url if proxied and (url.scheme == "https" or operator.trust_proxy) else url.copy_with(host=address)


async def _receive(url: str, response: httpx.Response) -> Download:
    if not response.is_success:
        # Wikimedia and others turn away a program that does not say whom to contact about it.
        is_anonymous = response.request.headers["user-agent"] == Operator.model_fields["user_agent"].default
        hint = (
            "(some sites want a contact in FANFOLD_USER_AGENT)" if response.status_code == 403 and is_anonymous else ""
        )
        raise status_fault(url, response, hint)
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
