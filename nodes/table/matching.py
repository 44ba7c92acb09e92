"""The values that code can pass without a judge.

Code cannot read, so a value must stand where nothing can qualify it: under the column's own name, in the record that
the row's file opens with.
"""

import re
from collections.abc import Sequence
from typing import Any

from ...evidence.findings import evidence_text
from ...evidence.passages import Passage
from ...evidence.quotes import Quote
from ...evidence.support.document import read
from ...evidence.support.numerals import SCALES, any_of
from ...evidence.support.rows import SCALE_NOTE
from ...evidence.support.units import UNITS
from .columns import key_of
from .mentions import mentions, rivals
from .records import Field, bare
from .scales import has_note
from .schemas import date_in, number_in
from .state import Column

_UNIT = re.compile(
    rf"(?<![a-z])(?:{any_of(w for w in (*SCALES, *UNITS) if len(w) > 2 or not w.isalpha())})s?\b|[$€£¥%]", re.I
)


def plain_match(value: Any, column: Column, ask: str, record: Sequence[Field], seen: Sequence[Passage]) -> Quote | None:
    """The field that gives the value, unless anything that was seen calls for judgement."""
    name = key_of(column["name"].replace("-", " "))
    fields = [field for field in record if key_of(field.name.replace("-", " ")) == name]
    if len(fields) != 1 or not _is_spelt(value, (field := fields[0]).value):
        return None
    passage = next((one for one in seen if field.line in one["text"]), None)
    whole = "\n".join(one.line for one in record)
    if not passage or len(mentions(column, seen)) > 1 or rivals(field.value, seen, whole):
        return None
    # As a number, version 3.10 would become 3.1.
    if isinstance(value, float) and not column["schema"] and re.fullmatch(r"\d+\.\d*0", field.value):
        return None
    if number_in(field.value) is not None and (column["description"] or _UNIT.search(ask) or _has_a_scale(seen)):
        return None
    # A request for one year's values is not met by a record of another's.
    years = read(f"{ask}\n{column['description']}").years
    return Quote(field.line, passage) if not years or years == read(evidence_text([passage])).years else None


def _has_a_scale(passages: Sequence[Passage]) -> bool:
    return any(SCALE_NOTE.search(text := evidence_text([one])) or has_note(text) for one in passages)


def _is_spelt(value: Any, text: str) -> bool:
    if type(value) in (int, float):
        return number_in(text) == value
    if isinstance(value, bool):
        return text.casefold() in (("yes", "true") if value else ("no", "false"))
    return isinstance(value, str) and (bare(value).casefold() == text.casefold() or date_in(text) == value)
