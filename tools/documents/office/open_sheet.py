"""OpenDocument's comments, and the hidden rows and columns of its sheets."""

import html
import re

from .hidden import Hidden, as_comment
from .package import attribute
from .workbook import MOST_COLUMNS

COMMENT = re.compile(r"<office:annotation[ >](?:[^<]++|<(?!/?office:annotation[ >]))*+</office:annotation>")
_PART = re.compile(
    r"<table:(table-column|table-row|covered-table-cell|table-cell)(?=[ />])([^<>]*)>"
    r"(?:(?<!/>)((?:[^<]++|<(?!/?table:))*+))?|<(/?)table:table-(?:row|column)-group\b[^<>]*(?<!/)>"
)
VALUE = re.compile(r'office:[\w-]+="[^"]*"')


def comment_in(annotation: str) -> str:
    """As XML text, without its author and date."""
    return as_comment(re.sub("<[^<>]*>", " ", "".join(re.findall(r"<text:.*", annotation, re.DOTALL))))


def as_seen(sheet: str, unread: list[str]) -> str:
    """A sheet's XML with hidden cells emptied, and comments in their cells' text. It adds to `unread`."""
    hidden, depth, columns, row, next_row, column = Hidden(), 0, 0, 0, 0, 0

    def part(found: re.Match[str]) -> str:
        nonlocal depth, columns, row, next_row, column
        kind, own, content = found[1], found[2] or "", found[3] or ""
        count = int(attribute(own, "-repeated") or 1)
        is_hidden = not depth and attribute(own, "table:visibility") == "collapse"
        if not kind:
            depth += -1 if found[4] else 1
        elif kind == "table-column":
            hidden.columns.update(range(columns, min(columns + count, MOST_COLUMNS)) if is_hidden else ())
            columns += count
        elif kind == "table-row":
            row, next_row, column = next_row, next_row + count, 0
            hidden.rows.update([row] if is_hidden else ())
        else:
            places = range(column, min(column := column + count, MOST_COLUMNS))
            # One element stands for a run of equal cells, of which only some may be hidden.
            if "<text:p" in content and any(hides := [hidden.hides(row, place) for place in places]):
                own = re.sub(r'table:number-columns-repeated="\d+"', "", own)
                cells = (f"<table:{kind}{VALUE.sub('', own)}>" if one else _cell(kind, own, content) for one in hides)
                return f"</table:{kind}>".join(cells)
            return _cell(kind, own, content)
        return found[0]

    if "<office:annotation" in sheet or '"collapse"' in sheet:
        sheet = _PART.sub(part, sheet)
    unread += hidden.named(html.unescape(attribute(sheet, "table:name")))
    return sheet


def _cell(kind: str, own: str, content: str) -> str:
    if comment := COMMENT.search(content):
        return f"<table:{kind}{VALUE.sub('', own)}>{COMMENT.sub('', content)}<text:p>{comment_in(comment[0])}</text:p>"
    return f"<table:{kind}{own}>{content}"
