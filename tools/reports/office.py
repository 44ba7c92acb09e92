"""A word processor's report, with the links, notes and list numbers that anydoc finds in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import anydoc

from ..documents.office.markdown import END_RAISE, RAISE
from ..documents.office.package import open_package
from ..documents.office.pictures import unread_drawings
from ..documents.office.repairs import repaired_docx, repaired_open_document
from .blocks import Block, Missed, Run


def office_blocks(data: bytes, kind: anydoc.Format, missed: Missed) -> list[Block]:
    with open_package(data, kind.upper()) as package:
        repaired = repaired_docx(package) if kind == "docx" else repaired_open_document(package, [])
        missed.parts += unread_drawings(package)
        document = anydoc.to_document(repaired, kind)
    reader = _Reader({note.id: f"[^{number}]" for number, note in enumerate(document.notes, 1)})
    notes = [
        Block("paragraph", [[Run(f"{reader.note_marks[note.id]}: "), *reader.running_on(note.blocks)]])
        for note in document.notes
    ]
    return [*reader.blocks(document.blocks), *notes]


class _Reader:
    def __init__(self, note_marks: dict[str, str]) -> None:
        self.note_marks = note_marks

    def blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[Block]:
        for block in blocks:
            if block.table:
                yield from self._table(block.table)
            elif block.list:
                yield from self._list(block.list)
            elif block.kind == "block_quote":
                yield from (replace(inner, prefix=f"> {inner.prefix}") for inner in self.blocks(block.blocks or []))
            elif block.kind in ("code_block", "math"):
                yield Block("code", [[Run(block.text or "")]])
            else:
                kind = "heading" if block.kind == "heading" else "paragraph"
                yield Block(kind, [list(self._runs(block.content or []))], level=block.level or 1)

    def running_on(self, blocks: Iterable[anydoc.Block]) -> list[Run]:
        """A cell's or a note's paragraphs, on one line."""
        cells = (cell for block in self.blocks(blocks) for cell in block.cells)
        return [replace(run, text=run.text.replace("\n", " ")) for cell in cells for run in (*cell, Run(" "))]

    def _list(self, items: anydoc.List) -> Iterator[Block]:
        for number, item in enumerate(items.items, items.start):
            # A bibliography may number itself `[1]`, which Markdown's lists cannot.
            label = re.fullmatch(r"\W*(\d+)\W*", item.marker_label or str(number))
            prefix = f"{label[1]}. " if label and items.marker == "decimal" else "- "
            for block in self.blocks(item.blocks):
                yield replace(block, prefix=prefix + block.prefix)
                prefix = " " * len(prefix)

    def _table(self, table: anydoc.Table) -> Iterator[Block]:
        grid = table.grid
        if table.kind == "layout" or len(grid) < 2 or len(grid[0]) < 2:
            yield from self.blocks(block for row in grid for slot in row if slot.cell for block in slot.cell.blocks)
            return
        for place, row in enumerate(grid):
            # A cell that spans rows is repeated in each, so that every row can be read alone.
            cells = [
                grid[slot.origin_row or 0][column].cell if slot.origin_col == column else slot.cell
                for column, slot in enumerate(row)
            ]
            runs = [self.running_on(cell.blocks) if cell else [] for cell in cells]
            yield Block("row", runs, level=1 if place == 0 else 0)

    def _runs(self, inlines: Iterable[anydoc.Inline], link: str = "") -> Iterator[Run]:
        for inline in inlines:
            if inline.target:
                yield from self._runs(
                    inline.content or [], "" if inline.target.kind == "anchor" else inline.target.value
                )
            elif inline.note_id:
                yield Run(self.note_marks.get(inline.note_id, ""))
            elif inline.kind == "line_break":
                yield Run("\n")
            elif not (inline.style and inline.style.strike):
                bold, code = (inline.style.bold, inline.style.code) if inline.style else (False, False)
                for place, text in enumerate(re.split(f"[{RAISE}{END_RAISE}]", inline.text or "")):
                    if text:
                        yield Run(text, link, raised=place % 2 == 1, bold=bold, code=code)
