"""Which passages of what a call returned are shown."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ...evidence import navigation
from ...evidence.matching import following
from ...evidence.passages import CutPage, Passage, cut_page
from ...evidence.ranking import Alike, interleaved, rank_passages
from ...runtime.settings.research import Allowances
from ...runtime.text import estimate_tokens, one_line
from ...tools.sources.toolbox import Retrieved
from .results import Request, ToolResult

_RANGE = re.compile(r"(?:(pages?|pp?\.?)|lines?|L) ?(\d{1,9})(?:\s*(?:[-–]|to)\s*L?(\d{1,9}))?", re.IGNORECASE)
_KEYWORD = re.compile(r"(?:§|(?:section|heading|(?P<search>search))\b)[\s:]*", re.IGNORECASE)
_OUTLINE_TOKENS = 600
# With less than this left, only scraps would still fit.
_LEAST_ROOM = 40
_MORE = "This part goes on. To continue, read the id of its last passage."


class _Choice(NamedTuple):
    best_first: list[Passage]
    guidance: str = ""


def choose(
    request: Request,
    found: Retrieved,
    objective: str,
    seen: Sequence[Passage],
    reading: Allowances,
    *,
    digs: bool = False,
) -> ToolResult:
    """`seen` are the passages that the model has already been shown. A search that `digs` goes on past them."""
    pages, chooser = [cut_page(page) for page in found.pages], _Chooser(objective, seen, reading, digs)
    if request["tool"] == "read" and pages:
        chosen, guidance = chooser.part(pages[0], request["arguments"].get("part"), request["arguments"].get("after"))
    elif found.passages:
        chosen, guidance = list(filter(chooser.is_new, found.passages)), found.guidance
    else:
        chosen = chooser.best(
            pages, _places(found), request["label"], found.alike, thorough=request["tool"] != "search"
        )
        guidance = found.guidance
    urls = {url: number for number, url in enumerate(dict.fromkeys(passage["url"] for passage in chosen))}
    ranks = sorted(range(len(chosen)), key=lambda rank: (urls[chosen[rank]["url"]], chosen[rank]["index"]))
    shown = {(passage["url"], passage["index"]) for passage in (*seen, *chosen)}
    excerpted = (
        page.url
        for page in pages
        if page.partial or any((page.url, index) not in shown for index in range(len(page.layout.pieces)))
    )
    return ToolResult(
        request=request,
        passages=[chosen[rank] for rank in ranks],
        best_first=sorted(range(len(ranks)), key=ranks.__getitem__),
        guidance=guidance,
        excerpted=sorted(excerpted),
        origins=found.origins,
        errors=found.errors,
    )


class _Chooser:
    def __init__(self, objective: str, seen: Sequence[Passage], reading: Allowances, digs: bool) -> None:
        self._objective, self._reading, self._digs = objective, reading, digs
        self._texts = {passage["text"] for passage in seen}
        self._seen = {(passage["url"], passage["index"], passage["text"]) for passage in seen}

    def is_new(self, passage: Passage) -> bool:
        return (passage["url"], passage["index"], passage["text"]) not in self._seen

    def best(
        self,
        pages: Sequence[CutPage],
        places: Sequence[int],
        query: str,
        alike: Sequence[Alike] = (),
        *,
        thorough: bool,
    ) -> list[Passage]:
        """A search whose best passages stand out is read less far than one whose passages match alike.

        Passages that were shown before use up its allowance too, so a search that overlaps another costs little.
        A `thorough` choice spends all of the allowance on what is new.
        """
        ranked, reading = rank_passages(pages, places, query, self._objective), self._reading
        for nearest in alike:
            ranked = interleaved(ranked, pages, nearest)
        # Every other passage is there for its meaning, and those must not crowd out what the words found.
        least = reading.least_passages * (2 if any(alike) else 1)
        weak = ranked[0].score * reading.weak if ranked and not thorough else 0
        kept: list[Passage] = []
        counted, titled, spent = set(self._texts if thorough or self._digs else ()), set[str](), 0
        for score, page, place in ranked:
            if spent > reading.passages - _LEAST_ROOM or (score < weak and spent >= least):
                break
            text = page.layout.text_of(page.layout.pieces[place])
            size = estimate_tokens(text if page.url in titled else text + page.title)
            if text not in counted and (not spent or spent + size <= reading.passages):
                spent += size
                counted.add(text)
                titled.add(page.url)
                if text not in self._texts:
                    kept.append(page.passage(place))
        return kept

    def part(self, page: CutPage, part: str | None, after: int | None) -> _Choice:
        if after is not None:
            return self._in_order(page, following(page, after), self._reading.passages, "The source ends there.")
        if not part:
            return self._whole(page)
        if part.lower() == "outline":
            return _Choice([], navigation.outline(page, _OUTLINE_TOKENS))
        if found := _RANGE.match(part):
            first, last = int(found[2]), int(found[3] or found[2])
            places = (navigation.on_pages if found[1] else navigation.on_lines)(page, first, last)
            nothing = f"No text is there. It has {navigation.extent(page)}."
            return self._in_order(page, places, self._reading.part, nothing)
        keyword = _KEYWORD.match(part)
        words = part[keyword.end() :] if keyword else part
        if keyword and keyword["search"]:
            return _Choice(self.best([page], [0], words, thorough=False))
        if places := navigation.section(page, words):
            return self._in_order(page, places, self._reading.part)
        instead = f"It has no heading “{one_line(words, 80)}”, so those words were searched for."
        return _Choice(self.best([page], [0], words, thorough=False), instead)

    def _whole(self, page: CutPage) -> _Choice:
        whole = self._in_order(page, range(len(page.layout.pieces)), self._reading.part)
        if whole.guidance != _MORE:
            return whole
        more = self.best([page], [0], self._objective, thorough=True)
        return _Choice(more, navigation.outline(page, _OUTLINE_TOKENS))

    def _in_order(self, page: CutPage, places: Sequence[int], tokens: int, if_none: str = "") -> _Choice:
        passages: list[Passage] = []
        for passage in filter(self.is_new, map(page.passage, places)):
            if (tokens := tokens - estimate_tokens(passage["text"])) < 0 and passages:
                return _Choice(passages, _MORE)
            passages.append(passage)
        return _Choice(passages, "" if places else if_none)


def _places(found: Retrieved) -> list[int]:
    """Each source ranks its own results. What a tool returns is not ranked at all."""
    counters: defaultdict[object, Iterator[int]] = defaultdict(count)
    return [next(counters[found.origins.get(page.url, page.url)]) for page in found.pages]
