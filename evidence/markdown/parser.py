"""markdown-it, set up to say where each inline construct stands, which its own tokens do not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

PieceKind = Literal["code", "character", "html", "link", "image", "autolink", "opener", "closer"]
_InlineRule = Callable[[StateInline, bool], bool]
_MAX_NESTING = 40


@dataclass(frozen=True, slots=True)
class Piece:
    """An inline construct, located in its block's text. A "character" is an escape or an entity."""

    kind: PieceKind
    start: int
    end: int
    text: str = ""
    url: str = ""
    label_end: int = 0
    """Where a link's `]` stands."""


@dataclass(frozen=True, slots=True)
class _Match:
    rule: str
    start: int
    end: int
    tokens: list[Token]
    label_end: int


class Parser(MarkdownIt):
    """GitHub-flavoured Markdown. It reports every link as written, even those that a renderer would refuse."""

    def __init__(self, *, html_blocks: bool = False, html_tags: bool = True) -> None:
        super().__init__("commonmark", {"inline_definitions": True, "maxNesting": _MAX_NESTING})
        self.enable(["table", "strikethrough"])
        self.disable(["inline", "text_join", "fragments_join"])
        if not html_blocks:
            self.disable("html_block")
        if not html_tags:
            self.disable("html_inline")
        self.block.ruler.before("table", "too_deep", _too_deep)
        for name, rule in _LOCATED_RULES.items():
            self.inline.ruler.at(name, _located(name, rule))

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def pieces(self, text: str, env: EnvType) -> list[Piece]:
        """The constructs of one block's text, in order; those in a link's label follow the link."""
        tokens: list[Token] = []
        matches: list[_Match] = []
        self.inline.parse(text, self, {**env, "tokens": tokens, "matches": matches}, tokens)
        return sorted((piece for match in matches for piece in _pieces(match, text)), key=lambda piece: piece.start)


_LOCATED_RULES: dict[str, _InlineRule] = {
    "escape": rules_inline.escape,
    "entity": rules_inline.entity,
    "backticks": rules_inline.backtick,
    "emphasis": rules_inline.emphasis.tokenize,
    "strikethrough": rules_inline.strikethrough.tokenize,
    "link": rules_inline.link,
    "image": rules_inline.image,
    "autolink": rules_inline.autolink,
    "html_inline": rules_inline.html_inline,
}


def _too_deep(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """At its nesting limit markdown-it drops the rest of the container. Read it as paragraphs instead."""
    return state.level >= _MAX_NESTING - 3 and rules_block.paragraph(state, start_line, end_line, silent)


def _located(name: str, rule: _InlineRule) -> _InlineRule:
    def recording(state: StateInline, silent: bool) -> bool:
        start, first_token = state.pos, len(state.tokens) + bool(state.pending)
        if not rule(state, silent):
            return False
        # An image's description is parsed apart, into other tokens and with other offsets.
        if not silent and state.tokens is state.env["tokens"] and (tokens := state.tokens[first_token:]):
            label_end = state.md.helpers.parseLinkLabel(state, start) if name == "link" else 0
            state.env["matches"].append(_Match(name, start, state.pos, tokens, label_end))
        return True

    return recording


def _pieces(match: _Match, text: str) -> Iterator[Piece]:
    start, end, token = match.start, match.end, match.tokens[0]
    match match.rule:
        case "escape" if token.type == "hardbreak":
            yield Piece("character", start, start + 1)
        case "escape" if len(token.content) > 1:
            pass  # Before a letter a backslash escapes nothing.
        case "escape" | "entity":
            yield Piece("character", start, end, token.content)
        case "backticks":
            yield Piece("code", start, end, token.content)
        case "html_inline":
            yield Piece("html", start, end, token.content)
        case "link":
            yield Piece("link", start, end, url=str(token.attrs["href"]), label_end=match.label_end)
        case "image":
            yield Piece("image", start, end, url=str(token.attrs["src"]))
        case "autolink":
            yield Piece("autolink", start, end, text[start + 1 : end - 1], str(token.attrs["href"]))
        case _:
            yield from _delimiters(match, text)


def _delimiters(match: _Match, text: str) -> Iterator[Piece]:
    nesting = sum(token.nesting for token in match.tokens)
    if any(token.nesting for token in match.tokens):
        yield Piece("opener" if nesting > 0 else "closer", match.start, match.end)
    elif text.startswith("**", match.start):
        # CommonMark leaves `**注意：**文字` unpaired, though bold was meant. `2**8` is arithmetic.
        before, after = text[match.start - 1 : match.start], text[match.end : match.end + 1]
        if not ((before + after).isascii() and before.isalnum() and after.isalnum()):
            yield Piece("closer" if before.strip() else "opener", match.start, match.end)
