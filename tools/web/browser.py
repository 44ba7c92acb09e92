"""Pages that need JavaScript, run in headless Chromium.

Chromium itself can resolve no host. Each request that a page makes is handed to `download`, and so obeys its rules.
"""

import asyncio
import os
import shutil
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ...runtime.errors import CallFailed, UsageError
from ...runtime.settings import Operator
from ...runtime.text import one_line
from ...runtime.workers.loop import shared
from ..sources.source import Scope
from .addresses import is_allowed, web_url
from .download import MOST_BYTES, Download, download

if TYPE_CHECKING:
    from playwright.async_api import Browser, Route

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_INHERITED_VARIABLES = ("PATH", "HOME", "TMPDIR", "TEMP", "SYSTEMROOT")
_NOT_TEXT = ("image", "media", "font", "ping")
_MOST_AT_ONCE = 3
_MOST_REQUESTS = 300
_MOST_SECONDS = 30
_QUIET_NETWORK_MS, _LATE_TEXT_MS = 10_000, 2_000


def chromium_on_path() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


async def find_browser() -> str:
    try:
        await asyncio.to_thread(import_module, "playwright.async_api")
    except ImportError:
        raise UsageError("The browser needs an extra: pip install 'fanfold[browser]'.") from None
    if program := await asyncio.to_thread(chromium_on_path):
        return program
    raise UsageError("The browser needs Chromium or Chrome on PATH. Install one, or leave out --browser.")


async def render(page: Download, operator: Operator, scope: Scope) -> Download:
    """The page's HTML once its scripts have run."""
    program = await find_browser()
    from playwright.async_api import Error, async_playwright

    async with await shared("browsers", lambda: asyncio.Semaphore(_MOST_AT_ONCE)), async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=program,
                args=_NO_NETWORK,
                env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
                # Chromium refuses to start its sandbox as root.
                chromium_sandbox=os.name != "posix" or os.geteuid() != 0,
            )
            async with browser, asyncio.timeout(_MOST_SECONDS):
                return await _Visit(page, operator, scope).run(browser)
        except TimeoutError:
            raise CallFailed(f"{page.url} took over {_MOST_SECONDS} s in the browser") from None
        except Error as error:
            raise CallFailed(f"{page.url} failed in the browser: {one_line(error.message, 200)}") from error


class _Visit:
    def __init__(self, page: Download, operator: Operator, scope: Scope) -> None:
        self._page, self._scope = page, scope
        # A public page's scripts must not read the intranet through us.
        on_intranet = is_allowed(web_url(page.url), operator)
        self._operator = operator if on_intranet else operator.model_copy(update={"allow_hosts": []})
        self._requests = self._bytes = 0
        self._failed_navigation: CallFailed | None = None
        self._serving: list[asyncio.Task[Any]] = []

    async def run(self, browser: "Browser") -> Download:
        from playwright.async_api import TimeoutError as StillBusy

        context = await browser.new_context(service_workers="block", accept_downloads=False)
        await context.route("**/*", self._serve)
        tab = await context.new_page()
        try:
            await tab.goto(self._page.url, wait_until="commit")
            with suppress(StillBusy):
                await tab.wait_for_load_state("networkidle", timeout=_QUIET_NETWORK_MS)
                await tab.wait_for_function("() => document.body?.innerText.length > 200", timeout=_LATE_TEXT_MS)
            if not tab.url.startswith("http"):
                raise self._failed_navigation or CallFailed(f"{self._page.url} left for a page that cannot be read")
            return Download(tab.url, (await tab.content()).encode(errors="replace"), "text/html", "utf-8")
        finally:
            for fetch in self._serving:
                fetch.cancel()

    async def _serve(self, route: "Route") -> None:
        from playwright.async_api import Error as PageGone

        self._serving.append(fetch := asyncio.create_task(self._fetch(route)))
        with suppress(PageGone, asyncio.CancelledError):
            try:
                got = await fetch
            except CallFailed as error:
                if route.request.is_navigation_request():
                    self._failed_navigation = error
                await route.abort()
            else:
                charset = f"; charset={got.charset}" if got.charset else ""
                await route.fulfill(body=got.body, content_type=got.media_type + charset)

    async def _fetch(self, route: "Route") -> Download:
        request = route.request
        self._requests += 1
        if self._requests == 1:
            return self._page
        if request.resource_type in _NOT_TEXT or self._requests > _MOST_REQUESTS or self._bytes > MOST_BYTES:
            raise CallFailed(f"{self._page.url} asks for more than is fetched for one page")
        method, headers, body = request.method, request.headers, request.post_data_buffer
        got = await download(request.url, self._operator, self._scope, method=method, headers=headers, body=body)
        self._bytes += len(got.body)
        return got
