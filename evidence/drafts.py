"""A writer's draft, split into claims with the findings that each one cites."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from .findings import Finding
from .markdown import ClaimSpan, Unmarker, find_marks, split_claims, strip_links, without_reference_list
from .markdown.tidy_marks import with_bare_marks
from .statements import Statement, statement_at
from .urls import url_key

_FINDING_ID = re.compile(r"F?(\d{1,6})", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    """`text` lacks the writer's own list of sources, and the links that no source backs."""

    text: str
    spans: Sequence[ClaimSpan]
    statements: Sequence[Statement]
    removed_links: int = 0


def read_draft(text: str, findings: Iterable[Finding], links: Iterable[str] = ()) -> Draft:
    """`links` may stay too, although no finding has them."""
    titles = {url_key(passage["url"]): passage["title"] for finding in findings for passage in finding["passages"]}
    text = with_bare_marks(without_reference_list(text, titles.values()))
    known = {*titles, *map(url_key, links)}
    text, removed = strip_links(text, lambda url: url_key(url) in known)
    spans = split_claims(text, draft=True, everything=True)
    starts = [span.start for span in spans]
    ids: list[list[int]] = [[] for _ in spans]
    for mark in find_marks(text, draft=True):
        if (place := bisect_right(starts, mark.start) - 1) >= 0 and mark.start < spans[place].end:
            ids[place] += [int(match[1]) for label in mark.labels if (match := _FINDING_ID.fullmatch(label))]
    unmarked, statements = Unmarker(text), list[Statement]()
    for span, cited in zip(spans, ids, strict=True):
        unmarked.until(span.start)
        statements.append(statement_at(span, cited, unmarked.until(span.end)))
    # Writers cite once for several sentences, so the next citation on the line is suggested for one that has none.
    for place in reversed(range(len(spans) - 1)):
        claim, between = statements[place], text[spans[place].end : spans[place + 1].start]
        if claim.factual and not claim.ids and claim.kind == "sentence" and "\n" not in between:
            statements[place] = replace(claim, ids=statements[place + 1].ids, suggested=True)
    return Draft(text, spans, [*_under_their_headers(statements, spans)], len(removed))


def _under_their_headers(statements: Sequence[Statement], spans: Sequence[ClaimSpan]) -> Iterator[Statement]:
    """Ids in a table's header are meant for its rows, so they do not make a claim of the header."""
    headers: defaultdict[int | None, list[int]] = defaultdict(list)
    for claim, span in zip(statements, spans, strict=True):
        if span.is_header and claim.ids:
            headers[span.table] += claim.ids
            yield replace(claim, factual=False)
        else:
            yield replace(claim, ids=[*claim.ids, *headers[span.table]]) if claim.factual else claim
