"""CSV and TSV, with whichever separator the spreadsheet's locale chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from .document import ParsedFile, Unreadable, from_pages
from .tables import table_text

# On a tie the earlier one wins: commas also occur as decimal marks and in prose.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 100
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)


def read_delimited(text: str) -> ParsedFile:
    return from_pages("", [table_text(delimited_rows(text))])


def delimited_rows(text: str, *, strict: bool = False) -> Iterator[list[str]]:
    """Without `strict`, a quotation mark that is never closed takes the rest of the text into its cell."""
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        sample = text[:_SAMPLE_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    try:
        yield from _rows(text, separator, strict=strict)
    except csv.Error as error:
        raise Unreadable(f"damaged: {error}; look for a quotation mark that is never closed") from error


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(sample: str, separator: str) -> float:
    """The share of rows that split into one same number of columns. `csv.Sniffer` is misled by title rows."""
    widths = [len(row) for row in islice(_rows(sample, separator), _SAMPLE_ROWS) if row]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0
