"""A page's text layer as lines. Asking PDFium where a character stands is slow, so few are asked about."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw

from ..omissions import STRUCK
from ..symbols import in_font, is_symbol_font, raised
from .direction import RIGHT_TO_LEFT, Glyph, in_reading_order
from .lines import VALUE, Cell, Line

pdfium: Any = pypdfium2.raw

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, with the page turned so that its text is upright."""

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LAST_DIGIT = re.compile(r"\d(?![\d]|[,.]\d)")
_WORD = re.compile(r"\S+")
# A symbol font's codes, as private characters or as the letters that have those codes. "þ" is a ticked box.
_MAYBE_SYMBOL = re.compile("[\uf020-\uf0ffþýûü¨§Ø]")
_BOXES_AND_BULLETS = "\uf06c\uf06e\uf06f\uf071\uf076\uf078\uf0a7\uf0a8\uf0d8\uf0fb\uf0fc\uf0fd\uf0fe"
_DIGIT_OR_WORD = re.compile(r"\d|[^\s\d]+")
_LONE_LETTER = re.compile(r" [oxlnq](?=\s)")
_LEADER = re.compile(r"\. ?\.(?: ?\.){3,}+")
_SPACES = re.compile(r"  +")
_MARK = re.compile(r"\(?\d{1,2}\)?")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|bx\d|[-,.]B(?:d|I)?$", re.IGNORECASE)
_ENDS_A_VALUE = frozenset("0123456789%)$€£—–-*⁾")
_EXPONENT_CHARACTERS = frozenset("0123456789+-−–().,")
_CHARACTER = re.compile(r"[^\s\0]")
_GAP = re.compile(r"\0*+ [\s\0]*+")
_LONGEST_HEADING = 120
_LONGEST_LINE = 2000
_MOST_MARKS = 100
# In heights of the line: the width of a character in running text, and the gaps that part words and figures.
_USUAL_WIDTH, _GAP_BETWEEN_CELLS, _GAP_BETWEEN_FIGURES = 0.52, 0.6, 0.4


class _Printed(NamedTuple):
    """A line as PDFium gives it: where it starts in the page's text, and the boxes of its first and last characters."""

    start: int
    text: str
    first: Box
    last: Box

    @property
    def height(self) -> float:
        return max(self.first[3] - self.first[1], self.last[3] - self.last[1], 0.1)

    @property
    def is_two_lines(self) -> bool:
        """Where a word was split, PDFium joins the lines and leaves one of these for the hyphen."""
        return "\x02" in self.text or "\ufffe" in self.text


class TextLayer:
    def __init__(self, text_page: Any, struck_out: Collection[int] = ()) -> None:
        self._handle = text_page.raw
        self._rectangle, self._font_name = pdfium.FS_RECTF(), ctypes.create_string_buffer(128)
        count: int = text_page.count_chars()
        text: str = text_page.get_text_range()
        if len(text) != count:  # Positions in the text must be those of the characters.
            text = "".join(chr(min(pdfium.FPDFText_GetUnicode(self._handle, at), 0x10FFFF)) for at in range(count))
        if struck_out:
            text = "".join(STRUCK if at in struck_out else character for at, character in enumerate(text))
        text = _LEADER.sub(lambda dots: " " * len(dots[0]), text.replace("\xa0", " "))
        self.text = _LONE_LETTER.sub(self._symbol, _MAYBE_SYMBOL.sub(self._symbol, text))
        self._marks: dict[int, str] = {}
        angles = sorted(
            pdfium.FPDFText_GetCharAngle(self._handle, self._letter_near(count * n // 4)) for n in (1, 2, 3)
        )
        self._quarter_turns = round(max(angles[1], 0) / (math.pi / 2)) % 4

    def lines(self) -> list[Line]:
        printed = self._without_loose_marks(self._printed_lines())
        margin = min((line.first[0] for line in printed), default=0)
        has_right_to_left = not self.text.isascii() and RIGHT_TO_LEFT.search(self.text) is not None
        return [
            self._right_to_left(line)
            if has_right_to_left and RIGHT_TO_LEFT.search(line.text)
            else self._line(line, margin)
            for line in printed
        ]

    def upright(self, left: float, bottom: float, right: float, top: float) -> Box:
        for _ in range(self._quarter_turns):
            left, bottom, right, top = -top, left, -bottom, right
        return left, bottom, right, top

    def _box(self, at: int) -> Box:
        found = self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._handle, at, found)
        box = found.left, found.bottom, found.right, found.top
        return self.upright(*box) if self._quarter_turns else box

    def _font(self, at: int) -> str:
        size = pdfium.FPDFText_GetFontInfo(self._handle, at, self._font_name, len(self._font_name), None)
        return self._font_name.value.decode("latin-1") if size else ""

    def _letter_near(self, at: int) -> int:
        return word.start() if (word := _WORD.search(self.text, at)) else at

    def _symbol(self, found: re.Match[str]) -> str:
        font = self._font(found.end() - 1)
        if font.endswith("OpenSymbol") and found[0] >= "\uf000":
            # LibreOffice draws both fonts with this one. A sign touches its figure or unit, and a box stands apart.
            is_sign = found.string[found.end() : found.end() + 1].strip() or found[0] not in _BOXES_AND_BULLETS
            font = "Symbol" if is_sign else "Wingdings"
        return in_font(found[0], font) if is_symbol_font(font) else found[0]

    def _printed_lines(self) -> list[_Printed]:
        """PDFium breaks a line at a superscript, and now and then fails to break one at its end."""
        found: list[_Printed] = []
        for match in _LINE.finditer(self.text):
            line = _Printed(match.start(), match[0], self._box(match.start()), self._box(match.end() - 1))
            if found and _continues((before := found[-1]).last, line.first) and len(before.text) < _LONGEST_LINE:
                # What stands for the line end keeps its length, and is dropped later.
                space = " " if line.first[0] - before.last[2] > 0.15 * before.height else ""
                text = (before.text + space).ljust(line.start - before.start, "\0") + line.text
                line = _Printed(before.start, text, found.pop().first, line.last)
            found += self._split(line) if _is_below(line.last, line.first) and not line.is_two_lines else [line]
        return found

    def _split(self, line: _Printed) -> Iterator[_Printed]:
        start, first, end = line.start, line.first, line.start
        for word in _DIGIT_OR_WORD.finditer(self.text, line.start, line.start + len(line.text)):
            box, last = self._box(word.start()), self._box(max(end - 1, line.start))
            # A column of single digits looks to PDFium like a word written downwards.
            is_next_row = word[0].isdigit() and pdfium.FPDFText_GetCharAngle(self._handle, word.start()) == 0
            if _is_below(box, first) and (box[2] < last[0] or (is_next_row and _is_below(box, last))):
                yield _Printed(start, line.text[start - line.start : end - line.start], first, last)
                start, first = word.start(), box
            end = word.end()
        yield _Printed(start, line.text[start - line.start :], first, line.last)

    def _without_loose_marks(self, lines: list[_Printed]) -> list[_Printed]:
        """Browsers draw superscripts after all else. Each is noted at the character that it follows."""
        marks = [line for line in lines if len(line.text) < 5 and _MARK.fullmatch(line.text)][:_MOST_MARKS]
        placed: set[int] = set()
        for mark in marks:
            left, bottom = mark.first[:2]
            for line in lines:
                height = line.first[3] - line.first[1]
                is_raised = 0.2 * height < bottom - line.first[1] < 0.8 * height and mark.height < 0.88 * height
                if is_raised and line.first[0] < left < line.last[2] + height:
                    ends = [word.end() + line.start - 1 for word in _CHARACTER.finditer(line.text)]
                    at = ends[max(0, bisect_left(ends, left, key=lambda at: self._box(at)[0] + 1) - 1)]
                    self._marks[at] = self._marks.get(at, "") + raised(mark.text)
                    placed.add(mark.start)
                    break
        return [line for line in lines if line.start not in placed] if placed else lines

    def _shown(self, text: str, start: int) -> str:
        if self._marks and not self._marks.keys().isdisjoint(range(start, start + len(text))):
            text = "".join(character + self._marks.get(at, "") for at, character in enumerate(text, start))
        text = text.replace("\0", "").strip()
        return _SPACES.sub(" ", text) if "  " in text else text

    def _right_to_left(self, printed: _Printed) -> Line:
        places = (found.start() for found in _CHARACTER.finditer(printed.text))
        glyphs = [Glyph(printed.text[at], *self._box(printed.start + at)[::2]) for at in places]
        left, right = min(glyph.left for glyph in glyphs), max(glyph.right for glyph in glyphs)
        text = in_reading_order(glyphs, printed.height)
        return Line(text, left, right, printed.first[3], printed.first[1], printed.height)

    def _line(self, printed: _Printed, margin: float) -> Line:
        (start, text, first, last), height, is_two_lines = printed, printed.height, printed.is_two_lines
        for digit in _LAST_DIGIT.finditer(text):
            _, bottom, _, top = self._box(start + digit.start())
            if top - bottom < 0.88 * height:
                text = self._with_exponent(text, start, digit.start())
        bottom = last[1] if is_two_lines or last[3] - last[1] == height else first[1]
        line = Line(self._shown(text, start), first[0], last[2], first[3], bottom, height)
        # Names of columns stand close together, far from the margin.
        may_name_columns = len(text) < _LONGEST_HEADING and first[0] > margin + 12 * height and text[-1] not in ".,"
        is_spread = last[2] - first[0] > _USUAL_WIDTH * height * len(line.text)
        if " " in line.text and not is_two_lines and (text[-1] in _ENDS_A_VALUE or is_spread or may_name_columns):
            line.divide([cell for cell in self._cells(text, start, line, may_name_columns) if cell.text][::-1])
        if len(text) <= _LONGEST_HEADING + 40 and len(line.cells) < 3:
            line.bold = bool(_BOLD.search(self._font(start)) and _BOLD.search(self._font(start + len(text) - 1)))
        return line

    def _with_exponent(self, text: str, start: int, at: int) -> str:
        """If the small digit at `at` is raised, so are those round it on the same level."""
        _, level, _, _ = self._box(start + at)

        def is_part(place: int) -> bool:
            return text[place] in _EXPONENT_CHARACTERS and abs(self._box(start + place)[1] - level) < 0.3

        first, end = at, at + 1
        while first > max(0, at - 12) and is_part(first - 1):
            first -= 1
        while end < min(len(text), at + 3) and is_part(end):
            end += 1
        base = next((place for place in range(first - 1, max(first - 6, -1), -1) if text[place] not in " \0"), None)
        if base is None:
            return text
        _, bottom, _, top = self._box(start + base)
        if not 0.2 * (top - bottom) < level - bottom < top - bottom:
            return text
        return text[:first] + re.sub("[^.,]+", lambda part: raised(part[0]), text[first:end]) + text[end:]

    def _cells(self, text: str, start: int, line: Line, at_every_word: bool) -> Iterator[Cell]:
        """From the right, until what is left is running text."""
        end, right, height = len(text), line.right, line.height
        for gap in _GAP.finditer(text[::-1]):
            before_end, first = len(text) - gap.end(), len(text) - gap.start()
            if first == end or not before_end:
                continue
            if text[before_end - 1] == "$":  # It belongs to the figure after it, however far away.
                continue
            left, before_right = self._box(start + first)[0], self._box(start + before_end - 1)[2]
            follows_a_value = text[before_end - 1] in _ENDS_A_VALUE
            among_values = follows_a_value and text[end - 1] in _ENDS_A_VALUE
            least = _GAP_BETWEEN_FIGURES if among_values else _GAP_BETWEEN_CELLS
            if left - before_right > least * height or (text[first] == "$" and among_values and right < line.right):
                yield Cell(_squeezed(self._shown(text[first:end], start + first)), left, right)
                end, right = before_end, before_right
            elif (
                not (at_every_word or follows_a_value) and before_right - line.left < _USUAL_WIDTH * height * before_end
            ):
                break
        yield Cell(_squeezed(self._shown(text[:end], start)), line.left, right)


def _squeezed(cell: str) -> str:
    """Without the space in "$ 5" and "5 %"."""
    return cell.replace(" ", "") if " " in cell and VALUE.fullmatch(cell) else cell


def _continues(before: Box, after: Box) -> bool:
    height = min(before[3] - before[1], after[3] - after[1])
    return (
        after[0] >= before[2] - 0.4 * height and min(before[3], after[3]) - max(before[1], after[1]) > 0.4 * height > 0
    )


def _is_below(box: Box, other: Box) -> bool:
    return box[3] < other[1] + 0.25 * (other[3] - other[1])
