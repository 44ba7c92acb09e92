"""A source's words as a reader should see them: without markup, and with those that decide a claim marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import dedent

from markdown_it.token import Token
from markupsafe import Markup

from .deciding_words import deciding_words
from .markup import HtmlWriter, texts_in
from .tokens import plain_text, read_tokens

_ROW = re.compile(r"\s*\|.*\|\s*")
_RULE_UNDER_HEADER = re.compile(r"\s*\|[\s:|-]*-[\s:|-]*\|\s*")
_FENCE = re.compile(r"^ *(?:```|~~~)", re.MULTILINE)
# reStructuredText reaches us as it was written: :func:`open`, `a title <address>`_.
_RST_ROLE = re.compile(r":(?:(pep|rfc)|[a-z][a-z:-]*):`[~!]?([^`<]+?)(?: <[^`>]*>)?`")
_RST_LINK = re.compile(r"`([^`<]+?)\s*<[^`>]*>`__?")
_MOST_CELLS_READ_ACROSS = 3


def quote_html(quote: str, claim: str, passage: str = "") -> Markup:
    tokens = _quote_tokens(quote, passage)
    words = "\n".join(token.content for token in texts_in(tokens))
    return _Excerpt(tokens, list(deciding_words(words, claim))).html()


def passage_html(passage: str, quotes: Sequence[str]) -> Markup:
    """The whole passage, with its quotes marked."""
    tokens = _tokens(passage)
    words = "\n".join(token.content for token in texts_in(tokens))
    # Letters and digits alone are compared, since a quote may start or end inside some markup.
    places = [place for place, character in enumerate(words) if character.isalnum()]
    letters = "".join(words[place] for place in places)
    spans: list[tuple[int, int]] = []
    for quote in quotes:
        wanted = "".join(filter(str.isalnum, "".join(token.content for token in texts_in(_tokens(quote)))))
        if wanted and (start := letters.find(wanted)) >= 0:
            spans.append((places[start], places[start + len(wanted) - 1] + 1))
    return _Excerpt(tokens, spans).html()


def quote_lines(quote: str, passage: str = "") -> list[str]:
    """The quote in plain words: a line for each paragraph, item or row."""
    return [
        line
        for token in _quote_tokens(quote, passage, cells_across=0)
        for line in ([plain_text(token)] if token.type == "inline" else token.content.splitlines())
        if line.strip()
    ]


def _tokens(markdown: str) -> list[Token]:
    markdown = _RST_ROLE.sub(lambda role: f"{role[1].upper()} {role[2]}" if role[1] else f"`{role[2]}`", markdown)
    tokens = read_tokens(dedent(_RST_LINK.sub(r"\1", markdown)))
    for run in (run for token in tokens for run in token.children or ()):
        if run.markup == "__":  # In a source, `__init__` is far likelier than bold written that way.
            run.type, run.content = "text", "__"
    return tokens


def _quote_tokens(quote: str, passage: str, cells_across: int = _MOST_CELLS_READ_ACROSS) -> list[Token]:
    """A quote cut from a table or from code gets back what makes it one."""
    before = passage[: max(passage.find(quote), 0)]
    if len(_FENCE.findall(before)) % 2 and not _FENCE.search(quote):
        return [Token("fence", "code", 0, content=quote)]
    lines = quote.splitlines()
    if lines and _ROW.fullmatch(lines[0]) and not any(map(_RULE_UNDER_HEADER.fullmatch, lines[:2])):
        quote = "\n".join([*_header(before.splitlines(), lines[0]), *lines])
    return list(_with_rows_as_lines(_tokens(quote), cells_across))


def _header(lines_before: Sequence[str], row: str) -> Sequence[str]:
    rules = [place for place, line in enumerate(lines_before) if place and _RULE_UNDER_HEADER.fullmatch(line)]
    columns = row.count("|") - row.count(r"\|") - 1
    return lines_before[rules[-1] - 1 : rules[-1] + 1] if rules else ["| " * columns + "|", "|-" * columns + "|"]


def _with_rows_as_lines(tokens: Sequence[Token], cells_across: int) -> Iterator[Token]:
    """A card is narrow, so a wide table reads `Boat: Ferry · Seats: 310`, row by row."""
    remaining = iter(tokens)
    for token in remaining:
        if token.type != "table_open":
            yield token
            continue
        table, rows = [token], list[list[str]]()
        while table[-1].type != "table_close":
            table.append(part := next(remaining))
            if part.type == "tr_open":
                rows.append([])
            elif part.type == "inline":
                rows[-1].append(plain_text(part))
        if len(rows[0]) <= cells_across and any(rows[0]):
            yield from table
            continue
        for row in rows[1:] or rows:
            cells = zip(rows[0] if rows[1:] else [""] * len(row), row, strict=True)
            line = " · ".join(f"{header}: {cell}" if header else cell for header, cell in cells if cell)
            yield Token("paragraph_open", "p", 1)
            yield Token("inline", "", 0, children=[Token("text", "", 0, content=line)])
            yield Token("paragraph_close", "p", -1)


class _Excerpt(HtmlWriter):
    """`marked` has stretches of the tokens' words, joined by line breaks."""

    def __init__(self, tokens: Sequence[Token], marked: Sequence[tuple[int, int]]) -> None:
        self._tokens, self._position = tokens, 0
        self._marked = {place for start, end in marked for place in range(start, end)}

    def html(self) -> Markup:
        return self.blocks(self._tokens)

    def block(self, token: Token) -> Markup:
        match token.type:
            case "heading_open":  # A source's headings are no part of the report's outline.
                return Markup('<p dir="auto"><strong>')
            case "heading_close":
                return Markup("</strong></p>")
            case _:
                return super().block(token)

    def words(self, token: Token) -> Markup:
        characters = enumerate(token.content, self._position)
        self._position += len(token.content) + 1
        return Markup("").join(
            Markup("<mark>{}</mark>" if marked else "{}").format("".join(character for _, character in stretch))
            for marked, stretch in groupby(characters, key=lambda character: character[0] in self._marked)
        )
