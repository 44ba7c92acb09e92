"""Untrusted text made inert as inline Markdown."""

import re

from .bare_urls import URL_START
from .mark_pattern import MARK

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_INLINE_SYNTAX = re.compile(
    r"""
      [\[\]`|]
    | \\(?![A-Za-z0-9 ])
    | (?<![ ])\* | \*(?![ ])
    | (?<![^\W_])_ | _(?![^\W_])
    | <(?=[A-Za-z/!?]|[^\s<>@]*@|$)
    | &(?=\#?\w+;)
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"\A(?=>|#{1,6}(?: |$)|[-+](?: |$)|[-= ]+$)|\A\d{1,9}(?=[.)](?: |$))")
_EMAIL_AT = re.compile(r"(?<=[\w.+-])@(?=[\w-]*\\?\.|[\w-]*\\_)")
_WORD_JOINER = "&#8288;"


def escape_text(text: str) -> str:
    """`text` on one line, showing as written and forming no link, image, HTML, block or citation mark."""
    text = " ".join(_CONTROL.sub(" ", text).split())
    text = _INLINE_SYNTAX.sub(r"\\\g<0>", text)
    if text.count("~") > 1:
        text = text.replace("~", r"\~")
    text = URL_START.sub(lambda start: re.sub(r"[:.]", r"\\\g<0>", start[0]), text)
    # No backslash works on these two: one is not ASCII, and GitHub links an email address whatever its escapes.
    text = re.sub("[【［]", _entity_if_mark, text)
    text = _EMAIL_AT.sub(f"{_WORD_JOINER}@", text)
    return _BLOCK_START.sub(r"\g<0>\\", text, count=1)


def _entity_if_mark(bracket: re.Match[str]) -> str:
    return f"&#{ord(bracket[0])};" if MARK.match(bracket.string, bracket.start()) else bracket[0]
