"""anydoc's model of a document as Markdown. Its own writer leaves merged cells empty and escapes the text."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from anydoc import Block, Document, Inline, List, Table

from ..document import fenced, heading
from ..grid import Cell, spread
from ..numbering import list_marker
from ..omissions import STRUCK, marked
from ..symbols import raised, tick_box
from ..tables import table_text

# A repair puts these round what is raised: the runs of one exponent can be joined only once they are text.
RAISE, END_RAISE = "\ue000", "\ue001"

_MARKER_STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class MarkdownWriter:
    def __init__(self, document: Document, *, is_spreadsheet: bool = False, struck_means_raised: bool = False) -> None:
        self._document, self._is_spreadsheet, self._struck_means_raised = document, is_spreadsheet, struck_means_raised
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}

    def text(self) -> str:
        notes = (f"[^{self._note_numbers[note.id]}]: {self._blocks(note.blocks)}" for note in self._document.notes)
        return "\n\n".join([self._blocks(self._document.blocks), *notes])

    def _blocks(self, blocks: Iterable[Block], between: str = "\n\n") -> str:
        return between.join(filter(None, map(self._block, blocks)))

    def _block(self, block: Block) -> str:
        if block.table:
            return self._table(block.table)
        if block.list:
            return "\n".join(self._items(block.list))
        if block.kind == "code_block":
            return fenced(block.text or "", block.lang or "")
        if block.kind == "math":
            return f"$${block.text}$$"
        if block.kind == "block_quote":
            return self._blocks(block.blocks or [])
        text = _with_exponents(self._inlines(block.content)).strip()
        return heading(text, block.level or 1) if block.kind == "heading" else text

    def _items(self, items: List) -> Iterator[str]:
        for number, item in enumerate(items.items, items.start):
            marker = "-" if items.marker == "bullet" else list_marker(number, _MARKER_STYLES.get(items.marker, "1"))
            if text := self._blocks(item.blocks, "\n"):
                yield f"{item.marker_label or marker} " + text.replace("\n", "\n  ")

    def _table(self, table: Table) -> str:
        rows = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        # A table of one row or column, or one that holds tables, only arranges the page.
        is_frame = len(rows) == 1 or max(map(len, rows), default=0) == 1
        holds_tables = any(block.table for row in rows for cell in row for block in cell.blocks)
        if not self._is_spreadsheet and (table.kind == "layout" or is_frame or holds_tables):
            return self._blocks(block for row in rows for cell in row for block in cell.blocks)
        cells = ([Cell(self._blocks(cell.blocks), cell.col_span, cell.row_span) for cell in row] for row in rows)
        return table_text(spread(cells), header_rows=0 if self._is_spreadsheet else table.header_rows)

    def _inlines(self, inlines: list[Inline] | None) -> str:
        pieces: list[str] = []
        for is_struck, run in groupby(inlines or [], lambda inline: bool(inline.style and inline.style.strike)):
            if not is_struck:
                pieces += map(self._inline, run)
            elif self._struck_means_raised:
                pieces += [RAISE, *map(self._inline, run), END_RAISE]
            else:
                pieces.append(marked("".join(map(self._inline, run)), STRUCK))
        return "".join(pieces)

    def _inline(self, inline: Inline) -> str:
        match inline.kind:
            case "link":
                return self._inlines(inline.content)
            case "note_ref" if inline.note_id in self._note_numbers:
                return f"[^{self._note_numbers[inline.note_id]}]"
            case "line_break":
                return "\n"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return tick_box(bool(inline.checked)) + " "
            case _:
                return inline.text or ""


def _with_exponents(text: str) -> str:
    first, *rest = text.replace(END_RAISE + RAISE, "").split(RAISE)
    pieces = (piece.partition(END_RAISE) for piece in rest)
    return (first + "".join(raised(up) + after for up, _, after in pieces)).replace(END_RAISE, "")
