"""What anydoc would drop from a file is first written into its text: exponents, symbols, and where slides start.

The XML is edited as text, because a parser that renamed its namespace prefixes would break references to them.
"""

import html
import re
from collections.abc import Callable

from ..omissions import HIDDEN, STRUCK, marked
from ..symbols import in_font, is_symbol_font, lowered, tick_box
from .icons import with_icons
from .markdown import END_RAISE, RAISE
from .open_sheet import COMMENT, comment_in
from .package import Package, attribute
from .unrounding import is_struck, with_true_cells

NEW_SLIDE, HAS_PICTURE = "\ue002", "\ue003"

_WORD_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_WORD_RUN = re.compile(
    r"<w:rPr>((?:[^<]++|<(?!/?w:rPr\b))*+)(?:</w:rPr>|<w:rPr\b.{0,2000}?</w:rPrChange>\s*</w:rPr>)"
    r"((?:[^<]++|<(?!/?w:[rp][ >]|/w:pPr))*+)",
    re.DOTALL,
)
_WORD_SYMBOL = re.compile(r"<w:sym\b[^<>]*>(?:</w:sym>)?")
_WORD_HIDDEN = re.compile(r'<w:vanish(?: w:val="(?:1|true|on)")?\s*/>')
_WORD_READING_AID = re.compile(r"<w:ruby>(?:[^<]++|<(?!w:ruby>|w:rubyBase>))*+<w:rubyBase>")
_WORD_HYPHEN = re.compile(r"<w:noBreakHyphen\s*/>")
_WORD_FORM_FIELD = re.compile(r"<w:fldChar\b[^<>]*>\s*<w:ffData>(?:[^<]++|<(?!/?w:fldChar))*+")
_WORD_STYLE = re.compile(r"<w:style\b((?:[^<]++|<(?!/?w:style\b))*+)")
_SLIDE_PART = re.compile(r"ppt/(?:slides|notesSlides)/[^/]+\.xml")
_SLIDE_RUN = re.compile(r"<a:rPr\b((?:[^<]++|<(?!a:t>|a:rPr\b|/a:r>))*+)(<a:t>[^<]*</a:t>)")
_SLIDE_FOOTER = re.compile(r'<p:ph\b[^<>]*type="ftr"[^<>]*/>')
_FIRST_SHAPE = re.compile(r"</p:grpSpPr>|<p:grpSpPr\s*/>|<p:spTree>(?!.*<p:grpSpPr)", re.DOTALL)
_SLIDE_MARK = (
    '<p:sp><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr><p:spPr/>'
    f"<p:txBody><a:p><a:r><a:t>{NEW_SLIDE}</a:t></a:r></a:p></p:txBody></p:sp>"
)
_TEXT = re.compile(r"(<[wa]:t(?: [^<>]*)?>)([^<]+)")
_OPEN_STYLE = re.compile(r"<style:style\b((?:[^<]++|<(?!/?style:style\b))*+)")
_OPEN_SPAN = re.compile(r'(<text:span text:style-name="([^"<]*)">)([^<]+)')
_OPEN_FOOTER = re.compile(r'<presentation:footer-decl presentation:name="([^"]*)">([^<]*)')
_OPEN_PAGE = re.compile(r"<draw:page(?: [^<>]*?)?(/?)>")
_OPEN_SLIDE_MARK = (
    f'<draw:frame presentation:class="title"><draw:text-box><text:p>{NEW_SLIDE}</text:p></draw:text-box></draw:frame>'
)


def repaired_docx(package: Package) -> bytes:
    styles = {attribute(style, "w:styleId"): style for style in _WORD_STYLE.findall(package.text("word/styles.xml"))}

    def symbol(found: re.Match[str]) -> str:
        shown = in_font(chr(int(attribute(found[0], "w:char"), 16)), attribute(found[0], "w:font"))
        return f'<w:t xml:space="preserve">{html.escape(shown)}</w:t>'

    def run(found: re.Match[str]) -> str:
        style = found[1] + styles.get(attribute(found[1], "w:rStyle w:val"), "")
        if _WORD_HIDDEN.search(found[1] if "<w:vanish" in found[1] else style):
            return _with_text(found, lambda text, _before: marked(text, HIDDEN))
        position = attribute(style, "w:vertAlign w:val")
        # Lifted by hand, by 3 points or more.
        is_lifted = attribute(style, "w:position w:val").isdigit() and int(attribute(style, "w:position w:val")) >= 6
        font = attribute(style, "w:ascii") or attribute(style, "w:hAnsi")
        return _with_text(found, _as_shown(font, position == "superscript" or is_lifted, position == "subscript"))

    def part(name: str, xml: str) -> str:
        xml = _WORD_READING_AID.sub("</w:r>", with_icons(xml, package.links(name)))
        xml = re.sub(r"</w:rubyBase>\s*</w:ruby>", "<w:r>", xml)
        xml = _WORD_RUN.sub(run, _WORD_HYPHEN.sub("<w:t>-</w:t>", xml))
        return _WORD_FORM_FIELD.sub(_with_answer, _WORD_SYMBOL.sub(symbol, xml))

    return package.edited(_WORD_TEXT_PART, part)


def _with_answer(field: re.Match[str]) -> str:
    """A tick box or a list of an older form keeps its answer among its settings."""
    settings, answer = field[0], ""
    if "<w:checkBox" in settings:
        state = re.search(r"<w:checked\b[^<>]*", settings) or re.search(r"<w:default\b[^<>]*", settings)
        answer = tick_box(state is not None and attribute(state[0], "w:val") not in ("0", "false", "off")) + " "
    elif choices := re.findall(r'<w:listEntry w:val="([^"]*)"', settings):
        answer = choices[
            int(attribute(settings, "w:result w:val") or attribute(settings, "w:default w:val") or 0) % len(choices)
        ]
    return f'<w:t xml:space="preserve">{answer}</w:t></w:r><w:r>{settings}'


def repaired_pptx(package: Package) -> bytes:
    def run(found: re.Match[str]) -> str:
        height = float(attribute(found[1], "baseline").rstrip("%") or 0)
        # The `sym` font applies only to codes that were moved up to U+F000.
        has_symbols = re.search("[\uf020-\uf0ff]", found[2])
        font = attribute(found[1], "a:latin typeface")
        if has_symbols and not is_symbol_font(font):
            font = attribute(found[1], "a:sym typeface")
            return _with_text(found, lambda text, _: re.sub("[\uf020-\uf0ff]", lambda s: in_font(s[0], font), text))
        return _with_text(found, _as_shown(font, height > 0, height < 0))

    def part(name: str, xml: str) -> str:
        xml = _SLIDE_RUN.sub(run, _SLIDE_FOOTER.sub("", xml))  # As a plain shape, a footer is read.
        mark = _SLIDE_MARK.replace(NEW_SLIDE, NEW_SLIDE + HAS_PICTURE) if "<p:pic>" in xml else _SLIDE_MARK
        return _FIRST_SHAPE.sub(rf"\g<0>{mark}", xml, count=1) if name.startswith("ppt/slides/") else xml

    return package.edited(_SLIDE_PART, part)


def repaired_open_document(package: Package, unread: list[str]) -> bytes:
    declared = _OPEN_STYLE.findall(all_xml := package.text("styles.xml") + package.text("content.xml"))
    styles = {attribute(style, "style:name"): style for style in declared}

    footers = dict(_OPEN_FOOTER.findall(all_xml))
    hidden = "|".join(re.escape(name) for name, style in styles.items() if 'text:display="none"' in style)

    def span(found: re.Match[str]) -> str:
        style = styles.get(found[2], "")
        style += styles.get(attribute(style, "style:parent-style-name"), "")
        if is_struck(style):
            return found[1] + marked(found[3], STRUCK)
        position = attribute(style, "style:text-position")
        is_raised, is_lowered = bool(re.match("super|[1-9]", position)), position.startswith(("sub", "-"))
        shown = _as_shown(attribute(style, "style:font-name"), is_raised, is_lowered)
        return found[1] + html.escape(shown(html.unescape(found[3]), _text_before(found)))

    def page(found: re.Match[str]) -> str:
        opening = _OPEN_SLIDE_MARK
        if footer := footers.get(attribute(found[0], "presentation:use-footer-name")):
            opening += (
                f"<draw:frame><draw:text-box><text:p>Slide footer: {footer}</text:p></draw:text-box></draw:frame>"
            )
        return found[0][:-2] + f">{opening}</draw:page>" if found[1] else found[0] + opening

    def part(_name: str, xml: str) -> str:
        if hidden:
            element = (
                rf'(<text:(span|p|h) text:style-name="(?:{hidden})"[^<>]*(?<!/)>)(?:[^<]++|<(?!/?text:\2[ >]))++(?=</)'
            )
            xml = re.sub(element, rf"\1{HIDDEN}", xml)
        xml = _OPEN_PAGE.sub(page, _OPEN_SPAN.sub(span, xml))
        if "<office:text" in xml:
            xml = with_icons(xml, {})
            # A shape's last word would join the next one.
            xml = xml.replace("</text:p><draw:enhanced-geometry", "<text:s/></text:p><draw:enhanced-geometry")
        if "<office:spreadsheet" in xml:
            return with_true_cells(xml, styles, all_xml, unread)
        return COMMENT.sub(lambda found: f" {comment_in(found[0])} ", xml)

    return package.edited(re.compile(r"content\.xml"), part)


Shown = Callable[[str, str], str]


def _as_it_is(text: str, _before: str) -> str:
    return text


def _as_shown(font: str, is_raised: bool, is_lowered: bool) -> Shown:
    """What a run in this style shows, given its text and the text before it."""

    def shown(text: str, before: str) -> str:
        text = in_font(text, font)
        return RAISE + text + END_RAISE if is_raised else lowered(text, before) if is_lowered else text

    return shown if is_raised or is_lowered or is_symbol_font(font) else _as_it_is


def _with_text(run: re.Match[str], shown: Shown) -> str:
    if shown is _as_it_is:
        return run[0]
    return _TEXT.sub(lambda text: text[1] + html.escape(shown(html.unescape(text[2]), _text_before(run))), run[0])


def _text_before(found: re.Match[str]) -> str:
    return re.sub(r"<[^<>]*>", "", found.string[max(0, found.start() - 200) : found.start()])
