"""What every reader returns, and how it fails."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from ...runtime.errors import CallFailed

PAGE_BREAK = "\f"

_CARRIAGE_RETURN = re.compile("\r(?:\r?\n)?")
_OTHER_BREAK = re.compile("[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_BLANK_LINES = re.compile(r"\n\n\n+")


@dataclass(frozen=True)
class ParsedFile:
    """`text` is Markdown, unless `code` is set. A form feed separates pages or slides, and nothing else."""

    title: str
    text: str
    lines_kept: bool = False
    """Line N of `text` is line N of the file, so it is cited by lines."""
    code: bool = False
    """The whole text is source code or data."""
    ocr_pages: tuple[int, ...] = ()
    """The pages that were read by OCR, counted from 1. An image is page 1."""
    unread: tuple[str, ...] = ()
    """The parts of the file that are missing from `text`, such as "page 4 is a scan"."""
    skimmed: bool = False
    """`text` has the words but not their layout, and may hold some that are struck out. It must never be shown."""


class Unreadable(CallFailed):
    """A document cannot be read. The message gives the cause; the caller adds which document it was."""


class Encrypted(Unreadable):
    def __init__(self) -> None:
        super().__init__("encrypted: save a copy without the password")


class SetupNeeded(Unreadable):
    """The document may be fine: another setting or one more program would let it be read."""


class MissingExtra(SetupNeeded):
    """The library that reads the document is not installed."""

    def __init__(self, kind: str, extra: str = "documents") -> None:
        super().__init__(f"reading {kind} needs an extra: pip install 'fanfold[{extra}]'")


def tidy(text: str) -> str:
    """One spelling for line ends and accents, and no control characters, whichever program wrote the text."""
    return _BLANK_LINES.sub("\n\n", tidy_lines(_OTHER_BREAK.sub("\n", text))).lstrip("\n")


def tidy_lines(text: str) -> str:
    """As `tidy`, with every line left where an editor counts it."""
    if "\r" in text:
        text = _CARRIAGE_RETURN.sub("\n", text)
    text = _INVISIBLE.sub("", _OTHER_BREAK.sub(" ", _COLOUR_CODE.sub("", text))).replace("\xa0", " ")
    return unicodedata.normalize("NFC", "\n".join(map(str.rstrip, text.split("\n"))).rstrip("\n"))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`{3,}", code))])
    return "\n".join([fence + language, code.strip("\n"), fence]) if code.strip() else ""


def heading(text: str, level: int) -> str:
    return f"{'#' * min(level, 6)} {line}" if (line := one_line(text)) else ""


def one_line(text: str) -> str:
    return " ".join(text.split())


def from_pages(title: str, pages: Iterable[str]) -> ParsedFile:
    """Empty pages are kept, so that counting page breaks gives the page number."""
    return ParsedFile(one_line(tidy(title)), PAGE_BREAK.join(map(tidy, pages)))
