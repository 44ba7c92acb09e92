"""Find a report's reference lists and footnotes, and what each label in them stands for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator

from .blocks import read_blocks
from .factual import has_verb, is_factual
from .list_titles import is_list_title
from .notation import Notation
from .prose import Prose
from .reference_lines import Line, read_lines
from .remarks import asserts, content_words, has_figure, has_share_or_price, opens_with_author

_YEAR_OF_PUBLICATION = re.compile(r"(?:[,.，(（] ?|^\D*[A-Z]\w* )(?:(?:19|20)\d\d\b|n\.d\.)")
_SURNAME_FIRST = re.compile(
    r"(?:[a-z]{2,3} ){0,2}[^\W\d_a-z][\w'’-]+(?: [A-Z]{1,2})?, [^\W\d_a-z]"
    r"|.{3,200}? \((?:\d{4}[a-z]?|n\.d\.)\)[.,]? [^a-z]"
)
_SAME_AS_BEFORE = re.compile(r"\W*(?:ibid|id\.|ebd|同上)", re.IGNORECASE)
_LONGEST_ENTRY = 1000
_DECORATION = re.compile(r"[\s>|:*_=-]*")


class References:
    """Where the reference entries of one document stand, and their URLs.

    The marks of a `draft` point to findings and not to a list, and `titles` are those of the findings' sources.
    """

    def __init__(self, proses: list[Prose], *, draft: bool = False, titles: Collection[str] = ()) -> None:
        lines = _join_entries(read_lines(proses))
        cited = {label for line in lines for label in line.cites}
        sections = list(_titled_sections(lines))
        known = {_spelling(title) for title in titles} - {""}
        plain = {label for line in lines if line.urls and _only_names_a_source(line) for label in line.labels}

        def list_in(head: list[Line], body: list[Line]) -> list[Line]:
            entries = _entries_of_a_draft(body, cited, known) if draft else _entries(body, cited, plain)
            return _with_their_frame(entries, head, body)

        lists = [line for section in sections for line in list_in(*section)] or list_in([], _closing_list(lines, cited))
        found = {line.start: line for line in (*lists, *filter(_is_entry_anywhere, lines))}
        self.lines = [line for _, line in sorted(found.items()) if not (draft and _is_a_remark(line))]
        self._entries: dict[str, list[Line]] = {}
        for label, line in _labelled(self.lines):
            self._entries.setdefault(label.casefold(), []).append(line)

    def line_at(self, offset: int) -> Line | None:
        index = bisect_right(self.lines, offset, key=lambda line: line.start) - 1
        return self.lines[index] if index >= 0 and offset < self.lines[index].end else None

    def urls(self, label: str, cited_at: int) -> list[str]:
        """Where sections number their own lists, the nearest entry after the citation is the one meant."""
        if not (entries := self._entries.get(label.casefold())):
            return []
        following = bisect_left(entries, cited_at, key=lambda line: line.start)
        entry = entries[min(following, len(entries) - 1)]
        # A footnote may name several sources. An entry's later links are copies of its first.
        return entry.urls if entry.footnote else entry.urls[:1]


def without_reference_list(markdown: str, titles: Collection[str] = ()) -> str:
    """Drop a writer's list of sources. Prose in or after it stays, as does a section that only has the name."""
    proses = [Prose(block, Notation()) for block in read_blocks(markdown)]
    lines = References(proses, draft=True, titles=titles).lines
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
            entry.remark += f" {line.remark}"
            entry.cites_by_link, entry.ends_in_address = line.cites_by_link, line.ends_in_address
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
    return entry.footnote or not (_is_title(entry) or line.cites or (line.statement and entry.urls))


def _is_title(line: Line) -> bool:
    return not line.urls and is_list_title(line.words)


def _titled_sections(lines: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """The title, which may be doubled, and the body of each section that could hold a list."""
    titles = [index for index, line in enumerate(lines) if _is_title(line) and not line.cites]
    for index, next_title in zip(titles, [*titles[1:], len(lines)], strict=False):
        doubled = [line for line in lines[max(index - 1, 0) : index] if _is_title(line) and line.heading]
        yield [*doubled, lines[index]], _section(lines[index], lines[index + 1 : next_title])


def _section(title: Line, following: list[Line]) -> list[Line]:
    ends = (index for index, line in enumerate(following) if 0 < line.heading <= (title.heading or 6))
    return following[: next(ends, len(following))]


def _only_names_a_source(line: Line) -> bool:
    if line.marked or line.definition or line.heading:
        return line.marked
    if opens_with_author(line.words) or (line.urls and _SURNAME_FIRST.match(line.words) and _is_dated(line)):
        return not line.cites and not (line.cites_by_link and has_figure(line.remark))
    is_cited = (line.cites or line.cites_by_link) and any(map(str.isalpha, line.remark))
    if is_cited or not line.urls or has_share_or_price(line.words):
        return False
    # Words before an address are its title. Words after a link describe it.
    return not (asserts(line.remark) or (content_words(line.remark) > 1 and not line.ends_in_address))


def _could_be_a_claim(line: Line) -> bool:
    return line.cites_by_link or has_figure(line.remark) or has_share_or_price(line.words)


def _is_dated(line: Line) -> bool:
    return _YEAR_OF_PUBLICATION.search(line.words) is not None


def _entries(body: list[Line], cited: set[str], plain: set[str]) -> list[Line]:
    """Lines that only name a source, and those that marks point to. `plain` are the labels that surely have one."""
    is_a_list = any(map(_only_names_a_source, body))
    is_numbered = any(line.labels and _only_names_a_source(line) for line in body)
    is_numbered_elsewhere = any(plain.intersection(line.labels) for line in body)
    is_cited = any(cited.intersection(line.labels) for line in body)

    def is_entry(line: Line) -> bool:
        if line.cites or line.definition or line.heading:
            return False
        if line.labels and is_cited:
            if not is_numbered and is_numbered_elsewhere and (not line.urls or _could_be_a_claim(line)):
                return False
            if line.urls or line.labels[0] in cited or (is_numbered and not asserts(line.remark)):
                return True
        return is_a_list and _is_dated(line) and not (has_verb(line.words) or _could_be_a_claim(line))

    return [line for line in body if _only_names_a_source(line) or is_entry(line)]


def _entries_of_a_draft(body: list[Line], cited: set[str], known: set[str]) -> list[Line]:
    """These get deleted, so one item that says something shows the whole list to be part of the answer."""
    is_cited = any(cited.intersection(line.labels) for line in body)
    is_a_list = any(map(_only_names_a_source, body))

    def is_entry(line: Line) -> bool:
        is_titled = is_cited and bool(line.labels) and line.ends_in_address and not line.cites
        is_titled = is_titled and (is_a_list or not _could_be_a_claim(line))
        is_known = not line.heading and not known.isdisjoint(map(_spelling, (line.words, line.remark)))
        return _only_names_a_source(line) or is_titled or is_known

    is_content = any(line.listed and not is_entry(line) for line in body)
    return [line for line in body if is_entry(line) and (line.marked or not is_content)]


def _spelling(title: str) -> str:
    return "".join(filter(str.isalnum, title.casefold()))


def _with_their_frame(entries: list[Line], head: list[Line], body: list[Line]) -> list[Line]:
    """A heading, a lead-in or a table's header goes with the entries right under it, unless other items need it."""
    if not entries:
        return []
    starts, framed = {line.start for line in entries}, list(entries)
    is_over_an_entry = False
    for line in reversed(body):
        if line.start in starts:
            is_over_an_entry = True
        elif is_over_an_entry := is_over_an_entry and _is_a_label(line):
            framed.append(line)
    has_other_items = any(line.listed and line.start not in starts for line in body)
    return [*head, *framed] if is_over_an_entry and not has_other_items else framed


def _is_a_label(line: Line) -> bool:
    if line.listed or line.cites or line.urls or has_figure(line.remark):
        return False
    if line.words.endswith((":", "：")):
        return not is_factual(line.words)
    return line.is_header or not (has_verb(line.words) if line.heading else line.statement)


def _is_entry_anywhere(line: Line) -> bool:
    """Footnotes, definitions and `[1] Title: url` need no heading."""
    return line.footnote or (line.marked and bool(line.urls) and not line.statement)


def _is_a_remark(line: Line) -> bool:
    is_a_work = opens_with_author(line.words) and line.ends_in_address
    return line.footnote and (not line.urls or (asserts(line.remark) and not is_a_work))


def _closing_list(lines: list[Line], cited: set[str]) -> list[Line]:
    """Under a title that is not known, a closing numbered list of links that the text cites by number."""
    first = len(lines)
    while first and (line := lines[first - 1]).labels and line.urls and not line.statement:
        first -= 1
    return lines[first:] if any(cited.intersection(line.labels) for line in lines[first:]) else []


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
