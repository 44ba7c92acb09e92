"""What HTTP failures mean for a run, whichever service they come from."""

from collections.abc import Generator
from contextlib import contextmanager

import httpx

from ...runtime.errors import CallFailed, FatalError, PassingFault
from ...runtime.text import describe
from ...runtime.workers.retry import retry_after, throttled


def status_fault(service: str, response: httpx.Response, detail: str = "") -> CallFailed:
    message = describe(f"{service} answered HTTP {response.status_code} {detail}")
    passing = response.status_code in (408, 429) or response.is_server_error
    fault = PassingFault(message, retry_after(response.headers)) if passing else CallFailed(message)
    fault.unbilled = True
    return fault


def search_fault(engine: str, response: httpx.Response, detail: str = "") -> CallFailed | FatalError:
    """Unlike one site's, a search engine's limit holds up the whole run."""
    if response.status_code == 429:
        return throttled(engine, describe(f"HTTP 429 {detail}"), retry_after(response.headers))
    return status_fault(engine, response, detail)


@contextmanager
def network_faults(service: str) -> Generator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise PassingFault(f"{service} did not answer: {describe(error)}") from error
