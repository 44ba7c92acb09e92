"""The sources and tools of one run: the operator's, narrowed and added to by the run's settings."""

from collections.abc import Sequence
from typing import TypeVar

from ...evidence.urls import without_keys
from ...runtime.errors import BudgetSpent, CallFailed, UsageError
from ...runtime.meter import Meter
from ...runtime.settings.research import ReadingSettings
from ...runtime.text import describe, without_credentials
from ...runtime.workers.loop import gather
from ...tools import Coverage, Scope, Source
from ...tools.sources.attached import Attached, AttachedFiles, Attachment
from ...tools.sources.calls import prepare
from ...tools.sources.configured import NOTHING_TO_SEARCH, configured_sources, configured_tools
from ...tools.sources.given import GivenPages
from ...tools.sources.results import urls_in
from ...tools.sources.toolbox import Toolbox
from ...tools.web.browser import find_browser
from ...tools.web.pages import PageReader
from ...tools.web.recent import RecentPages
from ..earlier_turns import EarlierTurn, users_words
from ..resources import Resources

S = TypeVar("S", bound=ReadingSettings)

_MOST_URLS = 100


def scope_of(settings: ReadingSettings) -> Scope:
    return Scope(settings.allowed_domains, settings.blocked_domains, settings.since, settings.until)


def toolbox_of(
    run_id: str, settings: ReadingSettings, resources: Resources, meter: Meter, attachments: Sequence[Attachment] = ()
) -> Toolbox:
    sources, recent = _sources_of(run_id, settings, resources, attachments), RecentPages(run_id)
    return Toolbox(sources, resources.tools, scope_of(settings), recent, settings, resources.operator, meter)


def with_urls_of(question: str, settings: S, earlier: Sequence[EarlierTurn] = ()) -> S:
    """An address in the question, or in the user's `earlier` words, is a starting page like any other."""
    given = (url if "://" in url else f"https://{url}" for url in map(str.strip, settings.urls) if url)
    urls = list(dict.fromkeys([*given, *urls_in(question)]))
    if secret := next((url for url in urls if without_credentials(url) != url), None):
        raise UsageError(
            f"{without_credentials(secret)} is given with a user or password, which the report would print. "
            "Leave it out, or save the page in a --docs folder."
        )
    if keyed := next((url for url in urls_in(question) if without_keys(url) != url), None):
        raise UsageError(
            f"{without_keys(keyed)} is given with a key in its query, and the question goes to models and exports. "
            "Give the address as `urls` (--urls), which keeps its key out of them."
        )
    if len(urls) > _MOST_URLS:
        raise UsageError(f"The question and `urls` name {len(urls)} pages. Keep to the limit of {_MOST_URLS}.")
    # One that was refused in its own turn must not stop every later one.
    named_before = (url for url in urls_in(users_words("", earlier)) if without_credentials(url) == url)
    urls = list(dict.fromkeys([*urls, *named_before]))[:_MOST_URLS]
    return settings.model_copy(update={"urls": urls}) if urls else settings


async def open_sources(
    run_id: str, settings: ReadingSettings, resources: Resources, meter: Meter, attached: Attached | None = None
) -> list[Coverage]:
    documents, unreadable = attached or Attached([], [])
    sources = _sources_of(run_id, settings, resources, documents)
    tools = await configured_tools(resources.tools, resources.operator)
    if not (sources or tools):
        raise UsageError(f"Not read: {unreadable[0]}." if unreadable else NOTHING_TO_SEARCH)
    if resources.operator.browser:
        await find_browser()
    coverage = [
        *await gather(*(_open(source, meter) for source in sources)),
        *(Coverage(f"the tool {tool.name}") for tool in tools),
    ]
    if all(part.empty for part in coverage):
        raise UsageError(f"There is nothing to search: {coverage[0].unreadable[0]}. Give another folder.")
    return [*coverage, Coverage("attachments that could not be read", unreadable)] if unreadable else coverage


def _sources_of(
    run_id: str, settings: ReadingSettings, resources: Resources, attachments: Sequence[Attachment]
) -> list[Source]:
    reader = PageReader(scope_of(settings), RecentPages(run_id), settings, resources.operator)
    given = [GivenPages(settings.urls, reader)] if settings.urls else []
    configured = configured_sources(resources.operator, resources.given_sources, has_attachments=bool(attachments))
    return [*configured, *given, *([AttachedFiles(attachments)] if attachments else [])]


async def _open(source: Source, meter: Meter) -> Coverage:
    try:
        async with meter.until_deadline():
            return await prepare(source)
    except BudgetSpent as limit:
        return Coverage(source.name, [f"{source.name} was not ready within {limit}"])
    except CallFailed as error:
        return Coverage(source.name, [describe(error)])
