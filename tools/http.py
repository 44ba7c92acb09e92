"""What HTTP failures mean for a run, whichever service they come from."""

import ssl
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache

import httpx

from ..runtime.errors import CallFailed, PassingFault
from ..runtime.retry import retry_after
from ..runtime.text import describe


@cache
def tls() -> ssl.SSLContext:
    """Loaded once, because that takes longer than a request. It honours SSL_CERT_FILE."""
    return httpx.create_ssl_context()


def status_fault(service: str, response: httpx.Response, detail: str = "") -> CallFailed:
    message = describe(f"{service} answered HTTP {response.status_code} {detail}")
    passing = response.status_code in (408, 429) or response.is_server_error
    fault = PassingFault(message, retry_after(response.headers)) if passing else CallFailed(message)
    fault.unbilled = True
    return fault


@contextmanager
def network_faults(service: str) -> Generator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise PassingFault(f"{service} did not answer: {describe(error)}") from error
