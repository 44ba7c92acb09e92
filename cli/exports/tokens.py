"""A cited report as Markdown tokens that know their claim, for every format to render alike.

To markdown-it's own it adds `cite`, where a mark stood, and `flag`, after a claim that does not hold. Their
`meta`, and that of the text inside a claim, has the `claim`. Raw HTML is text, and an image is its description.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from secrets import token_hex

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...evidence.citing import Citation, Claim
from ...evidence.markdown import Mark, find_marks
from ...evidence.verdicts import FLAGGED
from ...runtime.text import raised

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["html_block"])
_PARSER.validateLink = lambda url: True  # The renderers choose, and show a refused link as its label.
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_MERE_STYLE = re.compile(r"</?(?:sup|sub|b|i|em|strong|span)>", re.IGNORECASE)
# CommonMark leaves `**注意：**文字` unpaired, though bold was meant.
_UNPAIRED_BOLD = re.compile(r"(?<=[^\x00-\x7f])\*\*|\*\*(?=[^\x00-\x7f])")
_CODE_BLOCK = re.compile(r" *(?:```[^`\n]*\n|~~~)")
_CLOSING_FENCE = re.compile(r"(\n[ >]*)(?:`{3,}|~{3,})\Z")
_LONGEST_INDENT = 40
_HEADING = re.compile(r"#{1,6} +")
_FOOTNOTE = re.compile(r"^( {0,3})\[\^([^\s\[\]]+)\]:", re.MULTILINE)


def has_card(claim: Claim) -> bool:
    return bool(claim["citations"]) or claim["verdict"] in FLAGGED


def label_of(citation: Citation) -> str:
    return citation.get("label") or str(citation["source"])


def plain_text(inline: Token) -> str:
    shown = (
        child for child in inline.children or () if child.type in ("text", "code_inline", "softbreak", "hardbreak")
    )
    return "".join(" " if child.type.endswith("break") else child.content for child in shown)


def read_tokens(report: str, claims: Sequence[Claim] = (), *, audited: bool = False) -> list[Token]:
    # Punctuation on the outside, so that emphasis next to a signpost opens and closes as it did.
    key = token_hex(6)
    signpost = re.compile(f"⸤{key}:(open|cite|close):(\\d+):([0-9a-f]*)⸥")
    parts, position = list[str](), 0
    for start, end, kind, number, label in _signposts(report, claims, audited):
        before = report[position:start]
        if kind != "open":
            before = before.rstrip(" ")
        elif fence := _CLOSING_FENCE.search(report, max(start - _LONGEST_INDENT, 0), start):
            before += fence[1]
        parts += [before, f"⸤{key}:{kind}:{number}:{label.encode().hex()}⸥"]
        position = end
    text = _FOOTNOTE.sub(r"\n\1\\[\2\\]", "".join([*parts, report[position:]]))
    tokens, reader = _PARSER.parse(text), _Reader(signpost, claims)
    for token in tokens:
        if token.type == "inline":
            token.children = list(reader.read(token.children or []))
        else:
            token.content = signpost.sub("", token.content)
    return tokens


def _signposts(report: str, claims: Sequence[Claim], audited: bool) -> Iterator[tuple[int, int, str, int, str]]:
    marks = find_marks(report, draft=not audited)
    for number, claim in enumerate(claims):
        start, end = claim["start"], claim["end"]
        first, last = (bisect_left(marks, edge, key=lambda mark: mark.start) for edge in (start, end))
        own = marks[first:last] if audited else _trailing(marks[first:last], report, end)
        if not (own or has_card(claim)):
            continue
        # A row's marks stand in the cell that was cited, and those of code on the line after it.
        ending = own[-1].end if own and (own[-1].flag or not audited) else end
        if _CODE_BLOCK.match(report, start):  # It has no room for a signpost.
            start = own[0].start if own else end
        elif heading := _HEADING.match(report, start):
            start = heading.end()
        yield start, start, "open", number, ""
        for mark in own:
            yield from ((mark.start, mark.end, "cite", number, label) for label in mark.labels or [""])
        marked = {label for mark in own for label in mark.labels}
        for label in dict.fromkeys(map(label_of, claim["citations"])):
            if label not in marked:
                yield ending, ending, "cite", number, label
        yield ending, ending, "close", number, ""


def _trailing(marks: Sequence[Mark], report: str, end: int) -> Sequence[Mark]:
    """In our own reports marks end a claim, or one of its cells. Brackets anywhere else are its words."""
    first = len(marks)
    if marks and report[marks[-1].end : end].lstrip().startswith("|"):
        end = marks[-1].end
    while first and not report[marks[first - 1].end : end].strip("> \n"):
        first -= 1
        end = marks[first].start
    return marks[first:]


class _Reader:
    """Keeps the open claim from one block to the next, since in older runs a table row is one claim."""

    def __init__(self, signpost: re.Pattern[str], claims: Sequence[Claim]) -> None:
        self._signpost, self._claims = signpost, claims
        self._claim: Claim | None = None
        self._bold = False

    def read(self, children: Sequence[Token]) -> Iterator[Token]:
        for before, child in pairwise([Token("text", "", 0), *children]):
            if child.type == "text" and before.content.lower() == "<sup>":
                yield from self._text(raised(child.content))
            elif child.type == "html_inline" and _LINE_BREAK.fullmatch(child.content):
                yield Token("hardbreak", "br", 0)
            elif child.type == "html_inline" and _MERE_STYLE.fullmatch(child.content):
                continue
            elif child.type in ("text", "html_inline", "image"):
                yield from self._text(child.content)
            else:
                yield child.copy(meta={"claim": self._claim})
        if self._bold:
            yield self._toggle_bold()

    def _text(self, text: str) -> Iterator[Token]:
        position = 0
        for match in self._signpost.finditer(text):
            yield from self._words(text[position : match.start()])
            kind, claim, label = match[1], self._claims[int(match[2])], bytes.fromhex(match[3]).decode()
            position, self._claim = match.end(), None if kind == "close" else claim
            if label:
                yield Token("cite", "", 0, content=label, meta={"claim": claim})
            elif kind == "close" and claim["verdict"] in FLAGGED:
                yield Token("flag", "", 0, content=claim["verdict"], meta={"claim": claim})
        yield from self._words(text[position:])

    def _words(self, text: str) -> Iterator[Token]:
        for place, words in enumerate(text.split("**") if self._bold else _UNPAIRED_BOLD.split(text)):
            if place:
                yield self._toggle_bold()
            if words:
                yield Token("text", "", 0, content=words, meta={"claim": self._claim})

    def _toggle_bold(self) -> Token:
        self._bold = not self._bold
        return Token("strong_open", "strong", 1) if self._bold else Token("strong_close", "strong", -1)
