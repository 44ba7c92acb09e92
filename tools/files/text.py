"""A text file as a model edits it, and as it goes back to disk: with its encoding, byte order mark and line ends."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, repeat, starmap, takewhile
from operator import eq
from typing import NamedTuple, Self

from ..documents import Unreadable, decode
from ..documents.encoding import is_guess

BOM = "\ufeff"
_LINE_END = re.compile(r"\r?\n")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Hunk(NamedTuple):
    """The old lines from `start` up to `end` give way to `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


@dataclass(frozen=True)
class TextFile:
    """`text.encode(encoding)` is the file, byte for byte."""

    text: str
    encoding: str

    @classmethod
    def of(cls, data: bytes) -> Self:
        encoding = decode(data)[1]
        # These codecs would drop the mark, and write it back in this machine's byte order.
        if encoding in ("utf-16", "utf-32"):
            encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
        encoding = encoding.removesuffix("-sig")
        if "\0" in (text := data.decode(encoding, errors="replace")):
            raise Unreadable("it is a binary file")
        return cls(text, encoding)

    def check_writable(self, text: str) -> None:
        """Refuses a letter whose bytes would depend on a guess. Those that the file has go back as they came."""
        if (new := [letter for letter in set(text) - set(self.text) if not letter.isascii()]) and is_guess(
            self.encoding
        ):
            raise Unreadable(
                f"it is not UTF-8, and {min(new)!r} would be written in an encoding that is only a guess: "
                f"save it as UTF-8, or confirm the guess with FANFOLD_ENCODING={self.encoding}"
            )

    @property
    def content(self) -> str:
        return self.text.removeprefix(BOM)

    @cached_property
    def line_end(self) -> str:
        if commonest := Counter(_LINE_END.findall(self.text)).most_common(1):
            return commonest[0][0]
        return "\r" if "\r" in self.text else "\n"

    def plain(self, text: str) -> str:
        """Text from or for this file, with "\\n" for its line ends. Models cannot be relied on to type any other."""
        text = text.replace("\r\n", "\n")
        return text.replace("\r", "\n") if self.line_end == "\r" else text

    def with_content(self, plain: str) -> str:
        """The file's new text. A line keeps its own line end, changed or not, and an added one gets the commonest."""
        mark = BOM if self.text.startswith(BOM) else ""
        old = self.plain(self.content)
        if old.replace("\n", self.line_end) == self.content:
            return mark + plain.replace("\n", self.line_end)
        was, changed = lines(self.content), list[Hunk]()
        for hunk in hunks(old, plain):
            ends = chain(_LINE_END.findall("".join(was[hunk.start : hunk.end])), repeat(self.line_end))
            ended = (line.replace("\n", end) for line, end in zip(hunk.lines, ends, strict=False))
            changed.append(hunk._replace(lines=tuple(ended)))
        return mark + patched(self.content, changed)


def lines(text: str) -> list[str]:
    """As git counts them. `str.splitlines` would also break at form feeds and Unicode separators."""
    return _LINE.findall(text)


def hunks(before: str, after: str) -> list[Hunk]:
    old, new = lines(before), lines(after)
    # difflib is slow and imprecise on repetitive text, so it is spared what is the same at either end.
    head = _same_at_first(old, new)
    tail = _same_at_first(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        Hunk(head + start, head + end, tuple(new[new_start:new_end]))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]


def _same_at_first(old: Sequence[str], new: Sequence[str]) -> int:
    return sum(takewhile(bool, starmap(eq, zip(old, new, strict=False))))


def patched(text: str, in_order: Sequence[Hunk]) -> str:
    old, parts, position = lines(text), list[str](), 0
    for hunk in in_order:
        parts += [*old[position : hunk.start], *hunk.lines]
        position = hunk.end
    return "".join([*parts, *old[position:]])
