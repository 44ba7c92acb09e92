"""What a follow-up may take over from the runs before it."""

from collections.abc import Iterable, Mapping, Sequence

from ...evidence.findings import Finding
from ...evidence.passages import Page, Passage
from ...runtime.events import notice
from ...runtime.text import clean
from ...tools import Folder, Scope, Source
from ...tools.sources.results import parse_date
from .journal import findings_of
from .state import Entry


async def still_valid(journal: Sequence[Entry], scope: Scope, sources: Sequence[Source]) -> list[Entry]:
    """Without the findings outside this run's domains and dates, or from words that have left the user's files."""
    journal = [_with_findings(entry) for entry in journal]
    earlier = (finding for entry in journal if entry["type"] == "subagent" for finding in entry["findings"])
    urls = {passage["url"] for finding in earlier for passage in finding["passages"]}
    files = await _files_now(urls, [source for source in sources if isinstance(source, Folder)])
    kept: list[Entry] = []
    for entry in journal:
        if entry["type"] != "subagent":
            kept.append(entry)
            continue
        admitted = (one for one in entry["findings"] if all(_in_scope(passage, scope) for passage in one["passages"]))
        findings = [finding for one in admitted if (finding := _as_it_stands(one, files))]
        if findings == entry["findings"]:
            kept.append(entry)
        elif findings:
            # Its queries and its note may repeat what it read there.
            kept.append({**entry, "findings": findings, "calls": [], "note": None, "partial": True})
    return kept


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


async def _files_now(urls: Iterable[str], folders: Sequence[Folder]) -> dict[str, str]:
    """The text at each address that lies in one of the folders; empty if the file has gone."""
    files: dict[str, str] = {}
    for url in urls:
        for folder in folders:
            if not files.get(url) and await folder.covers(url):
                files[url] = clean(page.text) if (page := await folder.read(url)) else ""
    return files


def _stands_in(passage: Passage, text: str) -> bool:
    """A later part of a table has its header put above it, so its lines need not be neighbours."""
    return all(line in text for line in passage["text"].splitlines())


def _as_it_stands(finding: Finding, files: Mapping[str, str]) -> Finding | None:
    changed = [one for one in finding["passages"] if one["url"] in files and not _stands_in(one, files[one["url"]])]
    if not changed:
        return finding
    if finding["passages"] == changed[:1] and finding["quote"] in files[changed[0]["url"]]:
        return {**finding, "passages": [{**changed[0], "text": finding["quote"]}]}
    notice(f"{changed[0]['title']} has changed or gone, so an earlier finding from it is dropped")
    return None
