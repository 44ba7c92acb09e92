"""Find a report's reference lists and footnotes, and what each label in them stands for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from .blocks import read_blocks
from .factual import has_verb
from .list_titles import CERTAIN_TITLE, is_list_title
from .notation import Notation
from .prose import Prose
from .reference_lines import Line, read_lines

_YEAR_OF_PUBLICATION = re.compile(r"(?:[,.，(（] ?|^\D*[A-Z]\w* )(?:(?:19|20)\d\d\b|n\.d\.)")
_AUTHOR_OR_ADDRESS = re.compile(r"\(\d{4}[a-z]?\)[.,] \S|^\w+, [A-Z]\.|[.:–—-] https?://|\b(?:Retrieved|Accessed)\b")
_SURNAME_FIRST = re.compile(
    r"(?:[a-z]{2,3} ){0,2}[^\W\d_a-z][\w'’-]+(?: [A-Z]{1,2})?, [^\W\d_a-z]"
    r"|.{3,200}? \((?:\d{4}[a-z]?|n\.d\.)\)[.,]? [^a-z]"
)
_AUTHOR_THEN_YEAR = re.compile(r".{2,200}?\. (?:(?:19|20)\d\d[a-z]?|n\.d)\. ")
_SAME_AS_BEFORE = re.compile(r"\W*(?:ibid|id\.|ebd|同上)", re.IGNORECASE)
_LONGEST_ENTRY = 1000
_DECORATION = re.compile(r"[\s>|:*_=-]*")


class References:
    """Where the reference entries of one document stand, and their URLs."""

    def __init__(self, proses: list[Prose]) -> None:
        lines = _join_entries(read_lines(proses))
        cited = {label for line in lines for label in line.cites}
        sections = list(_titled_lists(lines, cited)) or _untitled_list(lines, cited)
        listed = {line.start: line for section in sections for line in section}
        loose = {line.start: line for line in lines if _is_entry_anywhere(line)}
        self.lines = [line for _, line in sorted((listed | loose).items())]
        self._entries: dict[str, list[Line]] = {}
        for label, line in _labelled(self.lines):
            self._entries.setdefault(label.casefold(), []).append(line)

    def hold(self, start: int, end: int) -> bool:
        """Whether this stretch of the document begins or ends inside a reference list."""
        return any(self._holds(offset) for offset in (start, end - 1))

    def urls(self, label: str, cited_at: int) -> list[str]:
        """Where sections number their own lists, the nearest entry after the citation is the one meant."""
        if not (entries := self._entries.get(label.casefold())):
            return []
        following = bisect_left(entries, cited_at, key=lambda line: line.start)
        entry = entries[min(following, len(entries) - 1)]
        # A footnote may name several sources. An entry's later links are copies of its first.
        return entry.urls if entry.footnote else entry.urls[:1]

    def _holds(self, offset: int) -> bool:
        index = bisect_right(self.lines, offset, key=lambda line: line.start) - 1
        return index >= 0 and offset < self.lines[index].end


def without_reference_list(markdown: str) -> str:
    """Drop the Sources or References section. Prose in or after it stays, as does a section that only has the name."""
    lines = References([Prose(block, Notation()) for block in read_blocks(markdown)]).lines
    if not lines:
        return markdown
    kept: list[str] = []
    position = 0
    for line in lines:
        kept.append(markdown[position : _start_of_line(markdown, position, line.start)])
        position = _end_of_line(markdown, line.end)
    kept.append(markdown[position:])
    newline = "\r\n" if "\r\n" in markdown else "\n"
    parts = [_without_rules(part) for part in kept if not _DECORATION.fullmatch(part)]
    return (newline * 2).join(parts) + (newline if parts and markdown.endswith("\n") else "")


def _start_of_line(markdown: str, earliest: int, offset: int) -> int:
    return max(earliest - 1, markdown.rfind("\n", earliest, offset), markdown.rfind("\r", earliest, offset)) + 1


def _end_of_line(markdown: str, offset: int) -> int:
    return match.start() if (match := re.compile(r"[\r\n]").search(markdown, offset)) else len(markdown)


def _without_rules(part: str) -> str:
    """A stretch between removed lines, less its outer blank lines and the rule that set the list apart."""
    part = re.sub(r"\A(?:[ \t]*\r?\n)+", "", part.rstrip())
    return re.sub(r"\n\r?\n(?:-{3,}|\*{3,}|_{3,})\Z", "", part).rstrip()


def _join_entries(lines: list[Line]) -> list[Line]:
    """An entry's URL may stand on a line of its own, under its title."""
    joined: list[Line] = []
    for line in lines:
        entry = joined[-1] if joined else None
        if entry and entry.labels and line.continues and not line.labels and _belongs_to(entry, line):
            entry.end = line.end
            entry.urls += line.urls
        elif entry and line.continues and not line.labels and _wraps_onto(entry, line):
            entry.end, entry.words, entry.urls = line.end, f"{entry.words} {line.words}", line.urls
        else:
            if entry and entry.urls and line.footnote and not line.urls and _SAME_AS_BEFORE.match(line.words):
                line.urls = entry.urls
            joined.append(line)
    return joined


def _wraps_onto(entry: Line, line: Line) -> bool:
    """An entry without a number starts with its author, and ends with its address."""
    is_open = not (entry.urls or entry.cites or line.cites) and _SURNAME_FIRST.match(entry.words) is not None
    return (
        is_open
        and len(entry.words) < _LONGEST_ENTRY
        and not (entry.words.endswith(".") and _SURNAME_FIRST.match(line.words))
    )


def _belongs_to(entry: Line, line: Line) -> bool:
    return not _is_title(entry) and not line.cites and not (line.statement and entry.urls)


def _is_title(line: Line) -> bool:
    return not line.urls and is_list_title(line.words)


def _titled_lists(lines: list[Line], cited: set[str]) -> Iterator[list[Line]]:
    titles = [index for index, line in enumerate(lines) if _is_title(line) and not line.cites]
    for index, next_title in zip(titles, [*titles[1:], len(lines)], strict=False):
        title = lines[index]
        certain = CERTAIN_TITLE.search(title.words) is not None
        body = _section(title, lines[index + 1 : next_title])
        while body and not _is_entry(body[-1], certain, cited) and not (body[-1].labels and not body[-1].statement):
            body.pop()
        entries = sum(_is_entry(line, certain, cited) for line in body)
        if entries and entries * 2 >= sum(
            bool(line.words or line.urls or line.statement) and not line.heading for line in body
        ):
            doubled = [line for line in lines[max(index - 1, 0) : index] if _is_title(line) and line.heading]
            yield [
                *doubled,
                title,
                *(line for line in body if _is_entry(line, certain, cited) or not _is_content(line)),
            ]


def _section(title: Line, following: list[Line]) -> list[Line]:
    ends = (index for index, line in enumerate(following) if 0 < line.heading <= (title.heading or 6))
    return following[: next(ends, len(following))]


def _is_content(line: Line) -> bool:
    return bool(line.cites) or (line.statement and not line.words.endswith((":", "：")))


def _is_entry(line: Line, certain: bool, cited: set[str]) -> bool:
    if line.marked:
        return certain or bool(line.urls) or not line.footnote
    if line.definition or line.heading:
        return False
    if line.cites:
        return certain and line.listed and not line.words.endswith((".", "。")) and not has_verb(line.words)
    if line.urls and (not line.statement or (certain and line.listed)):
        return True
    if cited.intersection(line.labels) and (certain or line.urls or not line.statement):
        return True
    if certain and _AUTHOR_THEN_YEAR.match(line.words):
        return True
    if line.urls and _SURNAME_FIRST.match(line.words) and _YEAR_OF_PUBLICATION.search(line.words):
        return True
    if _AUTHOR_OR_ADDRESS.search(line.words):
        return certain or not has_verb(line.words)
    return certain and _YEAR_OF_PUBLICATION.search(line.words) is not None and not has_verb(line.words)


def _is_entry_anywhere(line: Line) -> bool:
    """Footnotes, definitions and `[1] Title: url` need no heading."""
    return line.marked and bool(line.urls) and (line.footnote or not line.statement)


def _untitled_list(lines: list[Line], cited: set[str]) -> list[list[Line]]:
    """Under a title that is not known, a closing numbered list of links that the text cites by number."""
    first = len(lines)
    while first and (line := lines[first - 1]).labels and line.urls and not line.statement:
        first -= 1
    return [lines[first:]] if any(cited.intersection(line.labels) for line in lines[first:]) else []


def _labelled(lines: list[Line]) -> Iterator[tuple[str, Line]]:
    written, shown = "", 0
    for line in lines:
        if line.marked or not line.labels:
            written = written if line.marked or not _is_title(line) else ""
            yield from ((label, line) for label in line.labels)
        elif not _is_title(line):
            # A list whose items are all written "1." is shown counting up.
            shown = shown + 1 if line.labels[0] == written else int(line.labels[0])
            written = line.labels[0]
            yield str(shown), line
