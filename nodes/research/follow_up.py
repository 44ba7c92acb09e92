"""What a follow-up may take over from the runs before it."""

from collections.abc import Sequence

from ...evidence.passages import Page, Passage
from ...runtime.events import notice
from ...runtime.text import one_line
from ...tools import Folder, Scope
from ...tools.sources.results import parse_date
from .journal import findings_of
from .state import Entry


async def still_valid(journal: Sequence[Entry], scope: Scope, folders: Sequence[Folder]) -> list[Entry]:
    """Without the findings outside this run's domains and dates, or from files that have changed since."""
    kept: list[Entry] = []
    found_after = 0.0
    for entry in map(_with_findings, journal):
        found_after = entry["started"] if entry["type"] == "run" else found_after
        if entry["type"] != "subagent":
            kept.append(entry)
            continue
        urls = {passage["url"] for finding in entry["findings"] for passage in finding["passages"]}
        stale = {url for url in urls for folder in folders if await folder.has_changed(url, found_after)}
        findings = [
            finding
            for finding in entry["findings"]
            if all(_in_scope(passage, scope) and passage["url"] not in stale for passage in finding["passages"])
        ]
        for title in {one["title"] for old in entry["findings"] for one in old["passages"] if one["url"] in stale}:
            notice(f"{title} has changed or gone, so earlier findings from it are dropped")
        if findings == entry["findings"]:
            kept.append(entry)
        elif findings:
            # Its queries and its note may repeat what it read there.
            kept.append({**entry, "findings": findings, "calls": [], "note": None, "partial": True})
    return kept


async def news_for_the_lead(journal: Sequence[Entry], folders: Sequence[Folder]) -> list[str]:
    """A new file can overrule a finding from one that has not changed."""
    if not (starts := [entry["started"] for entry in journal if entry["type"] == "run"]):
        return []
    paths = [path for folder in folders for path in await folder.changed_since(starts[0])]
    warning = "files that are newer than the first findings, and may overrule them, so read those that bear on this"
    return [f"{warning} ({len(paths)}): {one_line(', '.join(paths), 1000)}"] if paths else []


def _with_findings(entry: Entry) -> Entry:
    """What the lead looked up is passed on as findings, which can be dropped one by one."""
    if entry["type"] != "subagent" or "results" not in entry:
        return entry
    passed_on = entry.copy()
    passed_on["findings"] = findings_of(entry)
    del passed_on["results"]
    return passed_on


def _in_scope(passage: Passage, scope: Scope) -> bool:
    return scope.admits(Page(passage["url"], "", "", parse_date(passage.get("published"))))
