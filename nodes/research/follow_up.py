"""What a follow-up may take over from the runs before it."""

from collections.abc import Sequence

from ...evidence.passages import Passage
from ...runtime.events import notice
from ...runtime.text import clean
from ...tools import Folder, Scope, Source
from .state import Entry


async def still_valid(journal: Sequence[Entry], scope: Scope, sources: Sequence[Source]) -> list[Entry]:
    """Without the findings from a domain that this run may not read, or from words that have left the user's files."""
    subagents = [entry for entry in journal if entry["type"] == "subagent"]
    passages = [passage for entry in subagents for finding in entry["findings"] for passage in finding["passages"]]
    gone = await _gone(passages, [source for source in sources if isinstance(source, Folder)])

    def holds(passage: Passage) -> bool:
        return scope.admits_url(passage["url"]) and (passage["url"], passage["text"]) not in gone

    kept: list[Entry] = []
    for entry in journal:
        if (
            entry["type"] != "subagent"
            or (findings := [f for f in entry["findings"] if all(map(holds, f["passages"]))]) == entry["findings"]
        ):
            kept.append(entry)
        elif findings:
            # Its queries and its note may repeat what it read there.
            kept.append({**entry, "findings": findings, "calls": [], "note": None, "partial": True})
    return kept


async def _gone(passages: Sequence[Passage], folders: Sequence[Folder]) -> set[tuple[str, str]]:
    now: dict[str, str] = {}
    for url in dict.fromkeys(passage["url"] for passage in passages):
        for folder in folders:
            if not now.get(url) and await folder.covers(url):
                now[url] = clean(page.text) if (page := await folder.read(url)) else ""
    gone = [passage for passage in passages if passage["text"] not in now.get(passage["url"], passage["text"])]
    for title in dict.fromkeys(passage["title"] for passage in gone):
        notice(f"{title} has changed or gone, so the earlier findings that it no longer backs are dropped")
    return {(passage["url"], passage["text"]) for passage in gone}
