"""What python-docx leaves to raw XML: links, list numbering, languages and writing direction."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement  # pyright: ignore[reportUnknownVariableType]
from docx.shared import Cm, Pt, RGBColor

from ...runtime.text import clean, one_line

Paragraph = Any

_NOT_XML = re.compile("[\f\ufffe\uffff]")
_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_STRETCH = re.compile(f"([{_RTL}](?:[{_RTL}\\W]*))")
_INK, _LINK = "22211E", "1D5F8A"
# Word picks a script's font, and the shapes of Han characters, by the language given for it.
_REGIONS = {"zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"}
_COMPLEX_SCRIPTS = ("ar", "he", "fa", "hi", "th")
# The schema fixes the order of properties. Ours go in front of the first of these that is there.
_AFTER_BIDI = ("w:spacing", "w:ind", "w:jc", "w:rPr")
_AFTER_SHADE = ("w:vertAlign", "w:rtl", "w:cs", "w:lang")


@dataclass(frozen=True)
class Look:
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    small: bool = False
    raised: bool = False
    colour: str | None = None
    shade: str | None = None
    link: str | None = None
    tip: str = ""


class WordFile:
    def __init__(self, title: str, language: str) -> None:
        self._document: Any = docx.Document()
        properties, self._styles = self._document.core_properties, {s.name: s for s in self._document.styles}
        properties.title, properties.author, properties.comments = _storable(title)[:255], "fanfold", ""
        properties.created = properties.modified = datetime.now(UTC)
        self._links: dict[str, str] = {}
        self._set_styles(language)
        self._document.sections[0].left_margin = self._document.sections[0].right_margin = Cm(2.4)

    def _set_styles(self, language: str) -> None:
        normal, quote = self._styles["Normal"], self._styles["Quote"]
        normal.font.name, normal.paragraph_format.space_after = "Calibri", Pt(7)
        quote.font.italic, quote.font.size, quote.paragraph_format.left_indent = False, Pt(10), Cm(0.8)
        quote.font.cs_italic = False
        for name, kind in (("Source Code", WD_STYLE_TYPE.PARAGRAPH), ("Verbatim Char", WD_STYLE_TYPE.CHARACTER)):
            code = self._styles[name] = self._document.styles.add_style(name, kind)
            code.font.name, code.font.size = "Courier New", Pt(9)
        for name in ("Title", *(f"Heading {level}" for level in range(1, 6))):
            self._styles[name].font.color.rgb = RGBColor.from_string(_INK)
            self._styles[name].paragraph_format.space_after = Pt(5)
        tag = _REGIONS.get(language, language)
        slot = "eastAsia" if language in _REGIONS else "bidi" if language in _COMPLEX_SCRIPTS else "val"
        normal.element.get_or_add_rPr().append(_element("lang", **{slot: tag}))

    def paragraph(self, style: str | None = None, numbering: int | None = None) -> Paragraph:
        paragraph = self._document.add_paragraph()
        if style:
            paragraph._p.style = self._styles[style].style_id  # By name, python-docx searches every style each time.
        if numbering:
            paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering
        return paragraph

    def line(self, text: str, style: str | None = None, look: Look | None = None) -> Paragraph:
        self.set_direction(paragraph := self.paragraph(style), text)
        self.write(paragraph, text, look or Look())
        return paragraph

    def numbering(self, style: str, start: int) -> int:
        """A count of its own, or a list would go on from the one before it."""
        definitions = self._document.part.numbering_part.element
        shared = definitions.num_having_numId(self._styles[style].element.pPr.numPr.numId.val)
        own = definitions.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(start)
        return own.numId

    def table(self, rows: int, columns: int) -> Iterator[list[Paragraph]]:
        table = self._document.add_table(rows, columns, self._styles["Table Grid"])
        table.rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))
        self.paragraph().paragraph_format.space_after = 0
        return ([cell.paragraphs[0] for cell in row.cells] for row in table.rows)

    def fit_to_cell(self, paragraph: Paragraph, alignment: str) -> None:
        paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
        paragraph.alignment = WD_ALIGN_PARAGRAPH[alignment.upper()] if alignment else None

    def set_direction(self, paragraph: Paragraph, text: str) -> None:
        strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
        if next(strong, "L") != "L":
            paragraph._p.get_or_add_pPr().insert_element_before(_element("bidi"), *_AFTER_BIDI)

    def write(self, paragraph: Paragraph, text: str, look: Look) -> None:
        for place, stretch in enumerate(_RTL_STRETCH.split(_storable(text))):
            if not stretch:
                continue
            run = paragraph.add_run(stretch)
            _style(run, look, right_to_left=place % 2 == 1)
            if look.link:
                link = _element("hyperlink", **({"tooltip": _storable(one_line(look.tip, 250))} if look.tip else {}))
                link.set(qn("r:id"), self._link_id(look.link))
                paragraph._p.append(link)
                link.append(run._r)

    def _link_id(self, url: str) -> str:
        """python-docx's own search for a free id takes longer with each link."""
        if url not in self._links:
            self._links[url] = f"link{len(self._links)}"
            self._document.part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, url, self._links[url], True)
        return self._links[url]

    def save(self, file: IO[bytes]) -> None:
        self._document.save(file)


def _style(run: Any, look: Look, right_to_left: bool) -> None:
    font = run.font
    switches = {"bold": look.bold, "cs_bold": look.bold, "italic": look.italic, "cs_italic": look.italic}
    for name, on in (switches | {"strike": look.struck, "superscript": look.raised, "rtl": right_to_left}).items():
        if on:
            setattr(font, name, True)
    if look.code:
        run._r.style = "VerbatimChar"
    if look.small:
        font.size = Pt(9)
    if colour := look.colour or (look.link and _LINK):
        font.color.rgb = RGBColor.from_string(colour)
    if look.shade:
        run._r.get_or_add_rPr().insert_element_before(_element("shd", val="clear", fill=look.shade), *_AFTER_SHADE)


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})  # pyright: ignore[reportUnknownVariableType]


def _storable(text: str) -> str:
    return _NOT_XML.sub(" ", clean(text))
