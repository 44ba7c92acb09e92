"""PPTX: one page a slide, in the order shown, each followed by its speaker's notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...runtime.text import raised
from .document import ParsedFile, from_pages
from .office import Package, attribute, open_package, outermost
from .tables import table_text

_REPEATED_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr")
_PLACEHOLDER_TITLE = "PowerPoint Presentation"


def read_pptx(data: bytes) -> ParsedFile:
    with open_package(data, "PPTX") as package:
        main = package.main_part("ppt")
        slides = package.related(main, "slide")
        order = [attribute(entry, "id") for entry in package.part(main).iterfind("sldIdLst/sldId")]
        title = package.title()
        return from_pages("" if title == _PLACEHOLDER_TITLE else title, (_slide(package, slides[key]) for key in order))


def _slide(package: Package, name: str) -> str:
    parts = [name, *package.related(name, "diagramData").values(), *package.related(name, "notesSlide").values()]
    return "\n\n".join(block for part in parts for block in _blocks(package.part(part)))


def _blocks(part: Element) -> Iterator[str]:
    for shape in outermost(part, "sp", "tbl", "pt"):
        placeholder = shape.find("nvSpPr/nvPr/ph")
        if shape.tag == "tbl":
            yield table_text([_text(cell) for cell in row.iterfind("tc")] for row in shape.iterfind("tr"))
        elif placeholder is None or placeholder.get("type") not in _REPEATED_ON_EVERY_SLIDE:
            yield _text(shape)


def _text(shape: Element) -> str:
    return "\n".join("".join(map(_run, paragraph)) for paragraph in outermost(shape, "p"))


def _run(run: Element) -> str:
    text = "\n" if run.tag == "br" else run.findtext("t", "")
    style = run.find("rPr")
    if style is not None and style.get("strike", "noStrike") != "noStrike":
        return ""
    is_raised = style is not None and not style.get("baseline", "0").startswith(("0", "-"))
    return raised(text) if is_raised else text
