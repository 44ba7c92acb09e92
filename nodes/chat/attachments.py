"""The documents that the user has attached in a conversation, and as much of them as a prompt has room for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from ...evidence.findings import Finding, verbatim
from ...evidence.passages import CutPage, Page, Passage, cut_page
from ...evidence.ranking import rank_passages
from ...runtime.text import estimate_tokens
from ...tools.sources.attached import Attached, page_of, read_attachments
from ..listing import list_passages
from .history import percent
from .state import ChatState

_LABEL_TOKENS = 3


def newly_attached(state: ChatState) -> Attached:
    """Since the last turn's request. A caller who sends the history each time has no last turn."""
    messages, last = state["messages"], state["turn"]["request_id"] if "turn" in state else None
    start = next((place for place, message in enumerate(messages[:-1], 1) if message.id == last), 0)
    return read_attachments(messages[start:], state.get("attachments", []))


def attached_findings(state: ChatState) -> list[Finding]:
    """One for every passage, in reading order. They are a turn's first findings, so each keeps its id."""
    return [finding for document in state.get("attachments", ()) for finding in _cut(page_of(document))[1]]


@lru_cache(maxsize=16)
def _cut(page: Page) -> tuple[CutPage, list[Finding]]:
    whole = cut_page(page)
    return whole, [verbatim(whole.passage(place)) for place in range(len(whole.layout.pieces))]


@dataclass(frozen=True)
class Reading:
    """The attachments' passages by finding id. `ranked` has all the ids, best for the request first."""

    passages: Mapping[int, Passage] = field(default_factory=dict[int, Passage])
    ranked: tuple[int, ...] = ()
    tokens: int = 0

    @classmethod
    def of(cls, state: ChatState) -> Self:
        passages = {number: one["passages"][0] for number, one in enumerate(attached_findings(state), 1)}
        ids = {(passage["url"], passage["index"]): number for number, passage in passages.items()}
        pages = [_cut(page_of(document))[0] for document in state["attachments"]]
        *earlier, request = (message.text for message in state["messages"] if message.type == "human")
        best = rank_passages(pages, [0] * len(pages), request, " ".join(earlier[-1:]))
        ranked = dict.fromkeys([*(ids[page.url, place] for _, page, place in best), *passages])
        return cls(passages, tuple(ranked), estimate_tokens(_listed(passages)))

    def fitted(self, room: int) -> tuple[str, dict[str, int]]:
        """The listing, and the percentage that it has of each document that is not whole."""
        shown, allowed = self.passages, float(room)
        # Headings and page numbers take room too, and how much is known only once the passages are chosen.
        while (size := estimate_tokens(listing := _listed(shown))) > room and shown:
            allowed *= 1 if shown is self.passages else min(room / size, 0.95)
            shown = self._chosen(allowed)
        read, whole = _lengths(shown), _lengths(self.passages)
        parts = {name: percent(read.get(name, 0), length) for name, length in whole.items()}
        return listing, {name: part for name, part in parts.items() if part < 100}

    def _chosen(self, room: float) -> dict[int, Passage]:
        """The best passages of all, then each document that fits whole, newest first, and then the next best."""
        chosen: dict[int, Passage] = {}
        taken = 0

        def take(ids: list[int], limit: float) -> None:
            nonlocal taken
            new = {number: self.passages[number] for number in ids if number not in chosen}
            size = sum(estimate_tokens(passage["text"]) + _LABEL_TOKENS for passage in new.values())
            if taken + size <= limit:
                chosen.update(new)
                taken += size

        for number in self.ranked:
            take([number], room / 5)
        for url in reversed(dict.fromkeys(passage["url"] for passage in self.passages.values())):
            take([number for number, passage in self.passages.items() if passage["url"] == url], room)
        for number in self.ranked:
            take([number], room)
        return dict(sorted(chosen.items()))


def _listed(passages: Mapping[int, Passage]) -> str:
    return list_passages([(f"[F{number}]", passage) for number, passage in passages.items()])


def _lengths(passages: Mapping[int, Passage]) -> dict[str, int]:
    lengths: dict[str, int] = {}
    for passage in passages.values():
        lengths[passage["title"]] = lengths.get(passage["title"], 0) + len(passage["text"])
    return lengths
