"""Numbers that cite without square brackets: raised, in round brackets, or run on after a full stop.

Each could be a power or a figure, so it cites only if the report lists a source under that number.
"""

import re
import unicodedata
from collections.abc import Iterator

from .blocks import Block
from .mark_pattern import NUMBER, SOURCE_WORD, labels_in
from .notation import Notation

_NUMBERS = rf"{NUMBER}(?: ?[-–,] ?{NUMBER})*"
_FIGURES = "[⁰¹²³⁴-⁹]"
_RAISED = re.compile(
    rf"<sup> ?\(?(?P<tagged>{_NUMBERS})\)?,? ?</sup>|\^(?P<carets>{_NUMBERS})\^"
    rf"|(?<![⁻⁺])(?P<figures>{_FIGURES}+(?:[,˒⁻–]{_FIGURES}+)*)",
    re.IGNORECASE,
)
# A power stands on a figure that is no year, on a short symbol such as `km` or `R`, or on a unit of length.
_BASE_OF_A_POWER = re.compile(
    r"(?:(?<![\d.,])(?!(?:1[5-9]|20)\d\d\Z)[\d.,]*\d|(?<![A-Za-z'’])(?:[A-Za-zα-ω]|[a-zµ][mst]|in|mi|yd|mc|sec)"
    r"|\([\w ]{0,9}[-+*/][\w +*/-]{1,9}\)|米)\Z"
)
_CHARGE_OR_ELEMENT = re.compile("[⁺⁻A-Za-z]")
_STOPS = tuple('.,;!?”"。，；')
_NAMED = re.compile(rf"[(（]({SOURCE_WORD}[.:]? ?{NUMBER}(?:(?: ?[-–,;] ?| and )(?:{SOURCE_WORD} ?)?{NUMBER})*)[)）]")
_IN_ROUND_BRACKETS = re.compile(rf"(?<=\S )\(({_NUMBERS})\)(?=[.,;]|\s*\Z)|(?<=[.!?] )\(({_NUMBERS})\)(?= [A-Z])")
# What is left of a raised number once a document has been saved as text: `opened in 1954.2 The quay`.
_AFTER_A_STOP = re.compile(
    rf"(?:[^\W\d_]{{2}}|[)%”\"*\ufffc]|\b(?:1[5-9]|20)\d\d)(?<!\b[Ff]ig)(?<!\b[Nn]o)(?<!\b[Vv]ol)(?<!\bpp)[.。][”\"]?({NUMBER}(?:,{NUMBER})*)"
    r"(?=\s+[^\sa-z\d]|\s*\Z|[\u3400-\u9fff])"
)


def unbracketed_marks(block: Block, notation: Notation) -> Iterator[tuple[int, int, list[str]]]:
    """The start, end and labels of each."""
    if listed := notation.bibliography.numbers:
        for start, end, numbers, is_certain in (*_raised(block, notation), *_on_the_line(block, notation)):
            if listed.issuperset(labels := labels_in(numbers)) or is_certain:
                yield start, end, labels


def _raised(block: Block, notation: Notation) -> Iterator[tuple[int, int, str, bool]]:
    text, tags = block.text, {piece.start for piece in block.pieces if piece.kind == "html"}
    for raised in _RAISED.finditer(text):
        start, end = raised.span()
        before = text[max(start - 24, 0) : start]
        if start not in tags and block.masked[start] != text[start]:
            continue
        numbers = raised["tagged"] or raised["carets"] or raised["figures"].replace("⁻", "-").replace("˒", ",")
        after_a_stop = before.endswith(_STOPS)
        is_notation = _BASE_OF_A_POWER.search(before) or _CHARGE_OR_ELEMENT.match(text, end)
        if after_a_stop or before[-1:] in ("", "\n") or not (is_notation or notation.has_plain_marks):
            yield start, end, unicodedata.normalize("NFKC", numbers), after_a_stop


def _on_the_line(block: Block, notation: Notation) -> Iterator[tuple[int, int, str, bool]]:
    prose, listed_on = block.masked, notation.bibliography.lines
    yield from ((*named.span(), named[1], False) for named in _NAMED.finditer(prose))
    if listed_on and block.line not in listed_on and not notation.has_plain_marks:
        yield from ((*found.span(), found[1] or found[2], False) for found in _IN_ROUND_BRACKETS.finditer(prose))
        yield from ((*found.span(1), found[1], False) for found in _AFTER_A_STOP.finditer(prose))
