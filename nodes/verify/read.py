"""One worker a source: read it, and keep the passages that bear on the claims that cite it."""

import asyncio
import time
from dataclasses import replace
from typing import Any

from ...evidence.audit import select_passages
from ...evidence.passages import Page, Passage, cut
from ...runtime.budget import budget_left
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.events import WorkerFinished, WorkerStarted, emit
from ...runtime.meter import Meter
from ...runtime.settings.verify import VerifySettings
from ...runtime.text import describe
from ...runtime.workers.gate import gate
from ...tools import Scope
from ...tools.documents import parse_file
from ...tools.documents.pages import as_page
from ...tools.sources.calls import call_tool
from ...tools.sources.folder import path_of
from ...tools.web.pages import fetch_page
from ...tools.web.walls import THIN_CHARACTERS, wall_of
from ..resources import Resources
from .addresses import is_local
from .state import Assignment, SourceRead

# Any real report has dead links, and a model's patience would be wasted on them.
_MOST_RETRIES = 1


async def read(assignment: Assignment, resources: Resources) -> dict[str, Any]:
    settings = VerifySettings.model_validate(assignment["settings"])
    url, worker = assignment["target"]["url"], str(assignment["number"])
    async with gate(("verify", assignment["run_id"]), settings.max_workers):
        started, problem, passages, chosen = time.time(), None, list[Passage](), list[list[int]]()
        wall, is_thin = None, False
        emit(WorkerStarted(type="worker_started", worker=worker, round=1, label=url))
        try:
            async with Meter(budget_left(settings, assignment["started"], [])).until_deadline():
                page, wall = await _fetch(url, settings, resources)
            is_thin = not is_local(url) and len(page.text) < THIN_CHARACTERS
            passages, chosen = await asyncio.to_thread(_evidence, page, assignment["target"]["claims"])
        except BudgetSpent:
            problem = f"{url} was not read within budget_seconds"
        except CallFailed as error:
            problem = describe(error if url in str(error) else f"{url}: {error}")
    seconds = round(time.time() - started, 3)
    summary = problem or "read"
    emit(WorkerFinished(type="worker_finished", worker=worker, summary=summary, failed=bool(problem), seconds=seconds))
    reading = SourceRead(
        number=assignment["number"], problem=problem, passages=passages, chosen=chosen, started=started, seconds=seconds
    )
    return {"readings": [{**reading, "wall": wall, "is_thin": is_thin}]}


async def _fetch(url: str, settings: VerifySettings, resources: Resources) -> tuple[Page, str | None]:
    """The page, and any sign of a wall in front of it."""
    if is_local(url):
        return await call_tool(url, lambda: asyncio.to_thread(_read_file, url), settings), None
    scope = Scope(settings.allowed_domains, settings.blocked_domains)
    brief = settings.model_copy(update={"max_retries": min(settings.max_retries, _MOST_RETRIES)})
    got, page = await call_tool(url, lambda: fetch_page(url, resources.operator, scope), brief)
    return page, await asyncio.to_thread(wall_of, url, got, page.text)


def _read_file(url: str) -> Page:
    document = parse_file(path_of(url))
    return replace(as_page(url, document), unread=document.unread)


def _evidence(page: Page, claims: list[str]) -> tuple[list[Passage], list[list[int]]]:
    if not (passages := cut(page)):
        raise CallFailed("it has no text")
    selections = select_passages(passages, claims)
    kept = {place: new for new, place in enumerate(sorted({place for places in selections for place in places}))}
    return [passages[place] for place in kept], [[kept[place] for place in places] for places in selections]
