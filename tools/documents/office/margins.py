"""What is printed round the body, and anydoc passes over: page headers and footers, watermarks, comments, masters."""

import html
import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ..document import one_line
from ..omissions import HIDDEN, STRUCK, marked
from .package import Package, attribute

Margin = tuple[str, str]
"""A label and its text."""

HEADER, FOOTER = "Page header", "Page footer"

_PAGE_NUMBER = re.compile(
    r"\W*+(?:page|seite|side|p[aá]gina)?\W*+\d{0,3}\W*+(?:of|von|av|de|sur)?\W*+\d{0,3}\W*+", re.I
)
_NO_NUMBER = re.compile(r" Page(?: of| /)?$")
_WORD_PARTS = {"word/header": HEADER, "word/footer": FOOTER}
_LETTERING = re.compile(r'<v:textpath\b[^<>]* string="([^"]*)"')
_WORD_MARKS = {"strike": STRUCK, "dstrike": STRUCK, "vanish": HIDDEN}
# A font, a colour, a size, or a letter for a style, a field or a third of the line.
_SHEET_CODE = re.compile(r'&(?:"[^"]*"|K[\dA-Fa-f+-]{6}|\d+|.)')
_OPEN_FIELDS = {"page-number", "page-count", "sheet-name"}
_SHEET_FIELDS = {*_OPEN_FIELDS, "date", "time", "title", "file-name"}


def labelled(margins: Iterable[Margin]) -> list[str]:
    """Each once, and none that only numbers the page."""
    lines = ((label, _NO_NUMBER.sub("", one_line(text))) for label, text in margins)
    return list(dict.fromkeys(f"{label}: {text}" for label, text in lines if _says_something(label, text)))


def _says_something(label: str, text: str) -> bool:
    is_a_number = label.startswith((HEADER, FOOTER)) and _PAGE_NUMBER.fullmatch(text) and STRUCK not in text
    return bool(text) and not is_a_number


def sheet_margin(is_header: bool, codes: str) -> Margin:
    """From the form in which Excel keeps a print header or footer."""
    text = _SHEET_CODE.sub(lambda code: {"&&": "&", "&L": " ", "&C": " ", "&R": " "}.get(code[0], ""), codes)
    return HEADER if is_header else FOOTER, text.replace("_x000a_", " ")


def package_margins(package: Package) -> Iterator[Margin]:
    for name in sorted(package.names):
        if label := _WORD_PARTS.get(name.removesuffix(".xml").rstrip("0123456789")):
            yield label, _word_text(part := package.part(name))
            yield from (("Watermark", shape.get("string", "")) for shape in part.iter("textpath"))
        elif name == "word/comments.xml":
            yield from (("Comment", _word_text(comment)) for comment in package.part(name))
    yield from (("Shape", html.unescape(text)) for text in _LETTERING.findall(package.text("word/document.xml")))
    yield from _slide_masters(package)
    if "styles.xml" in package.names:
        yield from _open_margins(package)


def _word_text(part: Element) -> str:
    paragraphs = ("".join(map(_word_run, paragraph.iter("r"))) for paragraph in part.iter("p"))
    return " ".join(dict.fromkeys(paragraphs))


def _word_run(run: Element) -> str:
    text = "".join(
        child.text or "" if child.tag == "t" else " " * (child.tag in ("tab", "ptab", "br")) for child in run
    )
    for style in run.iterfind("rPr/*"):
        if style.tag in _WORD_MARKS and not {"0", "false", "off"} & {*style.attrib.values()}:
            return marked(text, _WORD_MARKS[style.tag])
    return text


def _slide_masters(package: Package) -> Iterator[Margin]:
    """Those in use, without the placeholders, whose text is only a prompt."""
    slides = [name for name in package.names if name.startswith("ppt/slides/slide")]
    layouts = {layout for slide in slides for layout in package.linked(slide, "slideLayout")}
    for name in sorted(layouts.union(*(package.linked(layout, "slideMaster") for layout in layouts))):
        for shape in (shape for shape in package.part(name).iter("sp") if shape.find(".//ph") is None):
            lines = ("".join(text.text or "" for text in line.iterfind("r/t")) for line in shape.iter("p"))
            yield "Slide master", " ".join(lines)


def _open_margins(package: Package) -> Iterator[Margin]:
    content, styles = package.text("content.xml"), package.part("styles.xml")
    is_sheet = "<office:spreadsheet" in content
    in_use = set(re.findall(r'master-page-name="([^"]*)"', content))
    for master in styles.iter("master-page"):
        name = _own(master, "name")
        places = _sheets_printed_on(name, content) if is_sheet else [""]
        for part in (part for part in master if _own(part, "display") != "false"):
            text = _open_text(part, _SHEET_FIELDS if is_sheet else _OPEN_FIELDS)
            if label := {"header": HEADER, "footer": FOOTER}.get(part.tag.partition("-")[0]):
                yield from ((label + place, text) for place in places)
            elif name in in_use and part.tag != "notes" and not _own(part, "class"):
                yield "Slide master", text


def _sheets_printed_on(master: str, content: str) -> list[str]:
    styles = re.findall(r'<style:style\b([^<>]*master-page-name[^<>]*)>\s*(?![^<>]*<[^<>]*display="false")', content)
    own = {attribute(style, "style:name") for style in styles if attribute(style, "master-page-name") == master}
    sheets = (sheet for sheet in re.findall("<table:table ([^<>]*)", content) if attribute(sheet, "style-name") in own)
    return [f" of sheet {html.unescape(attribute(sheet, 'table:name'))}" for sheet in sheets]


def _open_text(element: Element, fields: set[str]) -> str:
    if element.tag in fields or element.tag in ("binary-data", "desc"):
        return ""
    text = (element.text or "") + "".join(_open_text(child, fields) + (child.tail or "") for child in element)
    return f" {text} " if element.tag in ("p", "h", "s", "tab", "line-break") else text


def _own(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if key.endswith("}" + name)), "")
