"""DOCX: the body with its tracked changes accepted, text boxes, tables and notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...runtime.text import raised
from .document import ParsedFile, from_pages
from .office import attribute, open_package, outermost
from .tables import table_text

_MAX_COLUMNS = 63
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_docx(data: bytes) -> ParsedFile:
    with open_package(data, "DOCX") as package:
        main = package.main_part("word")
        notes = [*package.related(main, "footnotes").values(), *package.related(main, "endnotes").values()]
        return from_pages(package.title(), ["\n\n".join(_text(package.part(name)) for name in [main, *notes])])


def _text(container: Element) -> str:
    return "\n\n".join(
        _paragraph(block) if block.tag == "p" else table_text(_rows(block), headed=_is_on(block, "tr/trPr/tblHeader"))
        for block in outermost(container, "p", "tbl")
    )


def _paragraph(paragraph: Element) -> str:
    runs = "".join(map(_run, outermost(paragraph, "r"))).strip()
    return "\n\n".join([runs, *map(_text, outermost(paragraph, "txbxContent"))])


def _is_on(element: Element, switch: str) -> bool:
    found = element.find(switch)
    return found is not None and attribute(found, "val") not in ("0", "false", "off")


def _run(run: Element) -> str:
    if _is_on(run, "rPr/strike") or _is_on(run, "rPr/dstrike"):
        return ""
    text = "".join((child.text or "") if child.tag == "t" else _CHARACTERS.get(child.tag, "") for child in run)
    return raised(text) if attribute(run.find("rPr/vertAlign"), "val") == "superscript" else text


def _rows(table: Element) -> Iterator[list[str]]:
    above: list[str] = []
    for row in outermost(table, "tr"):
        cells = [""] * _columns(row.find("trPr/gridBefore"), default=0)
        for cell in outermost(row, "tc"):
            merge = cell.find("tcPr/vMerge")
            continues_above = merge is not None and attribute(merge, "val") != "restart" and len(cells) < len(above)
            cells.append(above[len(cells)] if continues_above else _text(cell))
            cells += [""] * (_columns(cell.find("tcPr/gridSpan"), default=1) - 1)
        yield cells
        above = cells


def _columns(count: Element | None, default: int) -> int:
    return min(int(attribute(count, "val") or default), _MAX_COLUMNS)
