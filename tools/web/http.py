"""What HTTP failures mean for a run, whichever service they come from."""

from collections.abc import Generator
from contextlib import contextmanager

import httpx

from ...runtime.errors import CallFailed, PassingFault
from ...runtime.text import describe
from ...runtime.workers.retry import retry_after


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
