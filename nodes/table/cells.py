"""From a model's value and passage ids to a cell. Code passes the plain ones, and gathers evidence on the rest."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from ...evidence.passages import Passage, locator
from ...evidence.quotes import Quote, holds, quotes_for
from ...evidence.text.words import content_terms
from ...llm.replies import why_it_failed
from ...runtime.errors import BudgetSpent, CallFailed
from ...runtime.text import one_line
from .columns import label_of
from .matching import plain_match
from .mentions import has_words, labelled_values, mentions, rivals
from .records import Field
from .scales import MOST_PARTS, has_note, header_above
from .schemas import typed
from .state import Cell, CellVerdict, Column

_MOST_CITED = 6
_MOST_BESIDE = 2
_LONGEST_QUOTE = 1000
# A shorter value is part of too many words and figures to point at its sentence.
_SHORTEST_POINTER = 3
_IDS = re.compile(r"(?<![A-Z\d])P?(\d{1,6})(?: ?[–-] ?P?(\d{1,3}))?", re.IGNORECASE)
_NO_VALUE = re.compile(r"\W*(null|n/a|not (stated|specified|found|mentioned|available))?\W*", re.IGNORECASE)


class Answer(NamedTuple):
    """`value` is None if the model found none."""

    value: Any
    cited: Sequence[Passage] = ()


class Drafted(NamedTuple):
    """A cell with evidence `to_judge` is flagged until a model has judged it."""

    cell: Cell
    to_judge: Sequence[Passage] = ()


def empty(verdict: CellVerdict, reason: str = "") -> Cell:
    return cell_of(None, (), verdict, reason)


def cause_of(error: CallFailed) -> str:
    if isinstance(error, BudgetSpent):
        return f"the run reached its {error} limit"
    return why_it_failed(error)


def cell_of(value: Any, quotes: Sequence[Quote], verdict: CellVerdict, reason: str = "") -> Cell:
    """Every quote stands in the source that the first is from, since a cell has one link."""
    texts = [quote.text for quote in quotes if quote.passage["url"] == quotes[0].passage["url"]]
    quote = " … ".join(texts)
    quote = quote if len(quote) <= _LONGEST_QUOTE else one_line(quote, _LONGEST_QUOTE)
    cell = Cell(value=value, quote=quote, url=locator(quotes[0].passage) if quotes else "", verdict=verdict)
    return {**cell, "reason": reason} if reason else cell


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "; ".join(map(as_text, cast("list[Any]", value)))
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def is_cell(reply: object) -> bool:
    return isinstance(reply, dict) and "value" in reply


def answer_in(reply: Any, column: Column, seen: Sequence[Passage]) -> Answer:
    """Reads {"value": ..., "from": ["P1"]}, null, or a bare value. Raises ValueError for a value of the wrong type."""
    fields: dict[str, Any] = reply if is_cell(reply) else {"value": reply}
    value = fields["value"]
    if value is None or value == [] or (isinstance(value, str) and _NO_VALUE.fullmatch(value)):
        return Answer(None)
    return Answer(typed(value, column["schema"]), cited_in(fields.get("from"), seen))


def cited_in(ids: object, seen: Sequence[Passage]) -> list[Passage]:
    spans = _IDS.findall(str(ids))
    numbers = dict.fromkeys(n for low, high in spans for n in (int(low), *range(int(low), int(high or 0) + 1)))
    return [seen[number - 1] for number in numbers if 0 < number <= len(seen)][:_MOST_CITED]


def draft(answer: Answer, column: Column, ask: str, seen: Sequence[Passage], record: Sequence[Field] = ()) -> Drafted:
    """`record` is that of the row's own file. What a search finds may be about something else, and is always judged."""
    value = answer.value
    if value is None:
        return Drafted(empty("not_stated"))
    if not (cited := answer.cited or [one for one in seen if has_words(one["text"], as_text(value))][:_MOST_BESIDE]):
        return Drafted(cell_of(value, (), "unsourced", "no passage was given for it"))
    if column["name"] and (quote := plain_match(value, column, ask, record, seen)):
        return Drafted(cell_of(value, [quote], "matched"))
    quotes = quotes_of(value, column, cited)
    evidence = _distinct([*cited, *_beside(quotes, seen), *_bearing_on(column, cited, seen)])
    return Drafted(cell_of(value, quotes, "weak", "no model has judged it"), evidence)


def quotes_of(value: Any, column: Column, passages: Sequence[Passage], pointer: str = "") -> list[Quote]:
    is_number = type(value) in (int, float)
    text = as_text(abs(value) if is_number else value)
    labelled = labelled_values(column, passages) if column["name"] and not pointer else ()
    if whole := [found.quote for found in labelled if set() < content_terms(text) <= content_terms(found.value)]:
        return whole[:1]
    is_telling = not isinstance(value, bool) and len(text) >= _SHORTEST_POINTER
    if is_telling and any(holds(passage["text"], text) for passage in passages) and not holds(pointer, text):
        pointer = text
    most = _MOST_CITED if isinstance(value, list) else _MOST_BESIDE
    quotes = quotes_for(f"{label_of(column['name'])} {text}", passages, most, pointer)
    if quotes and is_number:
        row, place = quotes[0], (quotes[0].passage["url"], quotes[0].passage["page"])
        table = "\n".join(one["text"] for one in passages if (one["url"], one["page"]) == place)
        if header := header_above(row.text, table):
            return [Quote(header, row.passage), row]
    return quotes


def _beside(quotes: Sequence[Quote], seen: Sequence[Passage]) -> Iterator[Passage]:
    """Where a quote is at the edge of its passage, the words that qualify it may be in the next one of its section."""
    for quote in quotes:
        own = quote.passage
        edges = {own["index"] - 1: own["text"].startswith, own["index"] + 1: own["text"].endswith}
        places = [(own["url"], own.get("headings"), index) for index, is_at in edges.items() if is_at(quote.text)]
        yield from (one for one in seen if (one["url"], one.get("headings"), one["index"]) in places)


def _bearing_on(column: Column, cited: Sequence[Passage], seen: Sequence[Passage]) -> list[Passage]:
    """What the judge must see although it was not cited: rival values, and a table's scale."""
    sources = {passage["url"] for passage in cited}
    near = [passage for passage in seen if passage["url"] in sources]
    labelled = list(labelled_values(column, near)) if column["name"] else []
    others = [found.quote.passage for found in labelled][: _MOST_BESIDE + 1]
    # What changes a value tends to come last.
    if labelled:
        others += [*_distinct(mentions(column, near))[-_MOST_CITED:], *rivals(labelled[0].value, near)[-_MOST_CITED:]]
    scales = [
        passage
        for passage in near
        if any(0 < one["index"] - passage["index"] <= MOST_PARTS and one["url"] == passage["url"] for one in cited)
        and has_note(passage["text"])
    ]
    return [*others, *scales[-_MOST_BESIDE:]]


def _distinct(passages: Iterable[Passage]) -> list[Passage]:
    """In reading order, so that a table's head stands above its rows."""
    distinct = {(passage["url"], passage["text"]): passage for passage in passages}
    return sorted(distinct.values(), key=lambda passage: (passage["url"], passage["index"]))
