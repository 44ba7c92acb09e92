"""Citations by author and year: `(Ito & Ng, 2020, p. 4; WHO 2019)` and `Ito et al. (2020) found`.

Only a work of the report's own bibliography is cited in this way, so `(March 2020)` stays text.
"""

import re
from collections.abc import Iterator

from .bibliography import YEAR, Bibliography
from .blocks import MASK, Block
from .mark_pattern import PAGES

_CO_AUTHORS = (
    rf"(?:,?\s(?:(?:and|und|et|y|\\?&|{MASK}+)\s)?(?:[a-z]{{2,3}}\s){{0,2}}[^\W\d_a-z][\w'’-]*+"
    r"|,?\s[*_]?et\sal\.?[*_]?\.?|\sand\s(?:colleagues|others)|等人?|[和与、][^\W\d]{2,3}){0,5}"
)
_AFTER_THE_NAME = (
    rf"(?P<others>{_CO_AUTHORS})(?:['’]s)?(?:(?P<opening>\s?[(（\[])|[,，]?\s?)"
    rf"(?P<years>{YEAR}(?:,\s?{YEAR})*)(?:{PAGES}|[,:]\s?\d{{1,4}}(?:[-–]\d{{1,4}})?)?"
    r"(?(opening)[)）\]]|(?=[;；)）\]]|,\s[^\W\d_a-z]))"
)
_LEAD = r"(?:(?:e\.g\.|cf\.|see,? e\.g\.),?\s)?(?:\b(?:v[ao]n|de[lnr]?|d[aiu]|l[ae])\s){0,2}"
_ANY_WORK = re.compile(
    rf"[(;] ?{_LEAD}(?P<name>[^\W\d_a-z][\w'’-]++)(?:(?: et al\.?| (?:and|&) \w++),?|,) (?P<year>{YEAR})(?=[),;:])"
)
_LOOK_BACK = 400


def author_year_marks(block: Block, bibliography: Bibliography) -> Iterator[tuple[int, int, list[str], str | None]]:
    """The start, end, label and address of each."""
    if not bibliography.works or block.line in bibliography.lines:
        return
    text, names = block.masked, bibliography.names.replace("\\ ", r"\s")
    for cited in re.finditer(rf"{_LEAD}(?<![A-Za-z])(?P<name>{names}){_AFTER_THE_NAME}", text):
        name, others = " ".join(cited["name"].split()), re.findall(r"\w{2,}", cited["others"])
        start, end = cited.start("opening") if cited["opening"] else cited.start(), cited.end()
        if not (cited["opening"] or re.search(r"[(（\[][^()（）\[\]]*\Z", text[max(start - _LOOK_BACK, 0) : start])):
            continue
        if text[start - 1 : start] + text[end : end + 1] == "[]":
            start, end = start - 1, end + 1
        years = list(re.finditer(YEAR, cited["years"]))
        if not all((name, year[0]) in bibliography.works for year in years):
            continue
        for year in years:
            work = max(bibliography.works[name, year[0]], key=lambda work: sum(other in work.text for other in others))
            stop = end if year is years[-1] else cited.start("years") + year.end()
            yield start, stop, [f"{name} {year[0]}"], work.url
            start = stop


def unlisted_works(words: str) -> list[str]:
    """The labels of what still looks like such a citation, in plain words from which the marks are gone."""
    return [f"{work['name']} {work['year']}" for work in _ANY_WORK.finditer(words)]
