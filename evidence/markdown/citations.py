"""What each claim of anyone's report cites."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .author_year import unlisted_works
from .claims import ClaimSpan, MarkedClaim, read_claims
from .references import References


@dataclass(frozen=True)
class CitedClaim(ClaimSpan):
    urls: list[str]
    """What its marks and links lead to, as written, each once."""
    unresolved: list[str]
    """The labels that no reference gives a URL for."""
    labels: dict[str, str]
    """The label that each URL is cited by, where it has one."""
    inherited: bool = False
    """It cites nothing itself: `urls` and `unresolved` are those of a later citation, or of the note that it is in."""


def read_citations(markdown: str, *, everything: bool = False) -> list[CitedClaim]:
    """The spans of `split_claims`, each with its sources.

    Writers often cite once for several sentences, so a factual sentence with no mark or link inherits from the next
    cited one in its paragraph. Failing that, it inherits from the next paragraph in its section that holds nothing but
    marks. One flagged `[unsourced]` inherits nothing, and passes nothing on.
    """
    paragraphs, references = read_claims(markdown, everything=everything)
    claims: list[CitedClaim] = []
    closing: CitedClaim | None = None
    for paragraph in reversed(paragraphs):
        if paragraph.closing:
            closing = _resolved(paragraph.closing, references)
        elif paragraph.is_heading:
            closing = None
        claims += _last_to_first(paragraph.claims, closing, references)
    return [*_under_their_headers(claims[::-1], everything)]


def dead_ends(markdown: str) -> list[str]:
    """The labels of all citations that lead to no address, whether or not they stand on a claim."""
    paragraphs, references = read_claims(markdown, everything=True)
    claims = [claim for one in paragraphs for claim in (*one.claims, one.closing) if claim]
    labels = [label for claim in claims for label in _resolved(claim, references).unresolved]
    # Only where others are cited in that way is `(Oslo, 2020)` likely to be meant as a work.
    if any(" " in label for claim in claims for mark in claim.marks for label in mark.labels):
        labels += (label for claim in claims for label in unlisted_works(claim.span.text))
    return list(dict.fromkeys(labels))


def _under_their_headers(claims: list[CitedClaim], everything: bool) -> Iterator[CitedClaim]:
    """What a table's header cites is meant for its rows."""
    headers: defaultdict[int | None, list[CitedClaim]] = defaultdict(list)
    for claim in claims:
        if claim.is_header and (claim.urls or claim.unresolved) and not claim.inherited:
            headers[claim.table].append(claim)
            if everything:
                yield replace(claim, factual=False, urls=[], unresolved=[], labels={})
        elif claim.factual and (lenders := headers.get(claim.table)):
            cited = lenders if claim.inherited else [claim, *lenders]
            yield replace(
                claim,
                urls=[*dict.fromkeys(url for one in cited for url in one.urls)],
                unresolved=[*dict.fromkeys(label for one in cited for label in one.unresolved)],
                labels={url: label for one in cited for url, label in one.labels.items()},
                inherited=False,
            )
        else:
            yield claim


def _last_to_first(
    paragraph: list[MarkedClaim], closing: CitedClaim | None, references: References
) -> Iterator[CitedClaim]:
    covering = closing
    for marked in reversed(paragraph):
        claim = _resolved(marked, references)
        if marked.entry_urls is not None:
            covering = None
            if marked.entry_urls and not claim.urls:
                claim = replace(claim, urls=marked.entry_urls, inherited=True)
        elif marked.marks or marked.link_urls:
            covering = claim if marked.ends_in_citation else closing
        elif claim.factual and covering and (covering.urls or covering.unresolved):
            claim = replace(
                claim, urls=covering.urls, unresolved=covering.unresolved, labels=covering.labels, inherited=True
            )
        yield claim


def _resolved(claim: MarkedClaim, references: References) -> CitedClaim:
    span = claim.span
    cited = [
        (label, url)
        for mark in claim.marks
        for label in mark.labels
        for url in ([mark.url] if mark.url else references.urls(label, span.start) or [""])
    ]
    urls = [url for _, url in cited if url] + [url for url in claim.link_urls if url and not url.startswith("#")]
    unresolved = [label for label, url in cited if not url]
    return CitedClaim(
        **vars(span),
        urls=list(dict.fromkeys(urls)),
        unresolved=list(dict.fromkeys(unresolved)),
        labels={url: label for label, url in reversed(cited) if url},
    )
