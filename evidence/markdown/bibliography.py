"""A first look at a report's list of sources. What it lists decides what in the text can be a citation."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .bare_urls import bare_urls, identifiers
from .blocks import read_blocks
from .file_names import file_names
from .list_titles import is_list_title

YEAR = r"(?:(?:1[5-9]|20)\d\d[a-z]?|n\.d\.)"

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_HEADING = re.compile(r" {0,3}(#{1,6}) ")
_NUMBER = re.compile(r"[\s>*|+-]*(?:(?:\\?\[){1,2}\^?|<sup>|[(（【])?(\d{1,3})(?![\d,]|\.\d)")
_KEY = re.compile(r"[\s>*|+-]*\[([^\W\d][\w+.:-]{1,30})\](?![(\[])")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}\\?[.)]|\[\d{1,3}\])\s+")
_HAS_ADDRESS = re.compile(r"://|arXiv:|\]\(|\b10\.\d{4,9}/|\.(?:md|pdf|docx|txt|html)\b")
_STARTS_WITH_AUTHOR = re.compile(rf"[\w'’ -]{{2,40}}, [^\W\d_a-z]|.{{2,200}}?\({YEAR}")
_YEAR = re.compile(rf"(?<![\w/=-]){YEAR}(?![\w/])")
_INITIALS = re.compile(r"\b[A-Z]\.(?:[ -]?[A-Z]\.)*|(?<=[a-z] )[A-Z]{1,2}\b")
_END_OF_FIRST_AUTHOR = re.compile(r"[,;:(，、（“\"．]|\.(?: |$)| et al| \d{4}")
_SAME_AUTHOR = re.compile(r"(?:[—–_-]|\\[_-]){2,}[.,]")
_CO_AUTHOR = re.compile(" (?:and|&) ")
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Work:
    text: str
    url: str | None


@dataclass(frozen=True)
class Bibliography:
    numbers: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()
    """Such as `S1`, of an entry that starts `[S1]`."""
    works: dict[tuple[str, str], list[Work]] = field(default_factory=dict[tuple[str, str], list[Work]])
    """By each name that the first author goes by, and the year."""
    lines: frozenset[int] = frozenset()
    """The numbers of those that it stands on."""

    @cached_property
    def names(self) -> str:
        """A pattern for any first author."""
        return "|".join(map(re.escape, sorted({name for name, _ in self.works}, key=len, reverse=True)))


def read_bibliography(markdown: str, *, by_number: bool) -> Bibliography:
    """Where the text cites `by_number`, a numbered entry is cited in no other way."""
    lines = [line.rstrip() for line in _LINE.findall(markdown)]
    listed = dict(_under_a_title(lines))
    entries = [line for number, line in enumerate(lines) if number in listed or _HAS_ADDRESS.search(line)]
    works: dict[tuple[str, str], list[Work]] = {}
    names: set[str] = set()
    for entry in _entries(list(listed.values())):
        words = re.sub(
            r"\]\([^()]*\)|https?://\S+|[\[\]*_\\]", "", _ITEM.sub("", entry, count=1) if _ITEM.match(entry) else entry
        )
        if (year := _YEAR.search(words)) and not (by_number and _NUMBER.match(entry)):
            work = Work(words, _address(entry))
            names = names if _SAME_AUTHOR.match(entry) else _names(words)
            for name in names:
                works.setdefault((name, year[0]), []).append(work)
    return Bibliography(
        numbers=frozenset(
            found[1] for line in entries if (found := _NUMBER.match(unicodedata.normalize("NFKC", line)))
        ),
        keys=frozenset(found[1] for line in entries if (found := _KEY.match(line))),
        works=works,
        lines=frozenset(listed),
    )


def _under_a_title(lines: list[str]) -> Iterator[tuple[int, str]]:
    level = 0
    for number, line in enumerate(lines):
        heading = _HEADING.match(line)
        if is_list_title(line):
            level = len(heading[1]) if heading else 6
        elif heading and len(heading[1]) <= level:
            level = 0
        elif level:
            yield number, line


def _entries(lines: list[str]) -> list[str]:
    """One may be wrapped over several lines."""
    entries: list[list[str]] = [[]]
    for line in lines:
        above = entries[-1][-1] if entries[-1] else ""
        follows_an_end = _HAS_ADDRESS.search(above) or above.endswith((".", "。"))
        if not line or _ITEM.match(line) or (follows_an_end and _STARTS_WITH_AUTHOR.match(line) and _YEAR.search(line)):
            entries.append([])
        entries[-1].append(line.strip())
    return [" ".join(entry).strip() for entry in entries]


def _names(entry: str) -> set[str]:
    """`Kenji Ito` is cited as Ito, and `World Health Organization` in full or as WHO."""
    author = _END_OF_FIRST_AUTHOR.split(_INITIALS.sub("", entry), maxsplit=1)[0].strip()
    if not 1 < len(author) <= _LONGEST_NAME:
        return set()
    first = _CO_AUTHOR.split(author)[0]
    acronym = "".join(word[0] for word in author.split() if word[0].isupper())
    declared = re.findall(rf"^{re.escape(author)} \(?([A-Z]{{2,}})", entry)
    names = {author, author[0].upper() + author[1:], first, first.split()[-1], acronym, *declared}
    usable = [name for name in names if len(name) > 1 and not name.islower()]
    return {unicodedata.normalize(form, name) for name in usable for form in ("NFC", "NFD")}


def _address(entry: str) -> str | None:
    blocks = read_blocks(entry)
    linked = [piece.url for block in blocks for piece in block.pieces if piece.kind in ("link", "autolink")]
    bare = [found.url for block in blocks for found in bare_urls(block)]
    return next(iter(linked or bare or identifiers(entry.replace("\\", "")) or file_names(entry, anywhere=False)), None)
