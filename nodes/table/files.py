"""Files as rows: listing them, and what a row's worker is first shown of one."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatch
from hashlib import sha256

from ...evidence.passages import CutPage, Page
from ...runtime.settings.research import Allowances
from ...runtime.text import estimate_tokens
from ...tools import Folder, Scope, Source
from ...tools.documents.records import printable
from ...tools.sources.attached import Attachment, url_of
from ...tools.sources.toolbox import Retrieved
from ..reading.choosing import choose
from ..reading.requests import read_request, search_request
from ..reading.results import ToolResult, passages_in
from .columns import label_of
from .scales import heads_of
from .state import Column, Subject

_OPENING_TOKENS = 500
# The share of a long file that is first shown, within what the depth allows a search.
_FIRST_SHARE = 0.08
_LEAST_FOR_A_COLUMN = 250


class OneFile(Source):
    """A file's row may rest on nothing but that file."""

    name = "the row's file"

    def __init__(self, page: Page) -> None:
        self._page = page

    async def search(self, query: str, scope: Scope) -> list[Page]:
        return [self._page]

    async def read(self, url: str) -> Page:
        return self._page


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:16]


def file_subjects(folders: Sequence[Folder], attachments: Sequence[Attachment], pattern: str = "") -> list[Subject]:
    """Every file that matches, read or not. With several folders, a name starts with its folder's. This blocks."""
    if attachments:
        return [_attached_subject(one) for one in attachments if fnmatch(one["name"], pattern or "*")]
    subjects: dict[str, Subject] = {}
    for folder in folders:
        snapshot = folder.snapshot()
        snapshot.read_in_full(snapshot.matching(pattern, list(snapshot.files)) if pattern else snapshot.files)
        files = snapshot.files
        problems: defaultdict[str, list[str]] = defaultdict(list)
        for path, cause in snapshot.problems:
            problems[path].append(cause)
        paths = sorted({*files, *(path for path in problems if not (snapshot.root / path).is_dir())})
        for path in snapshot.matching(pattern, paths) if pattern else paths:
            url = (snapshot.root / path).as_uri()
            subject = Subject(name=printable(f"{snapshot.root.name}/{path}" if folders[1:] else path), version="")
            if path in files and (text := snapshot.text(path)).strip():
                subject.update(url=url, version=digest(url, text), tokens=estimate_tokens(text))
            if path in problems or "url" not in subject:
                subject["unread"] = "; ".join(problems[path]) or "it holds no text"
            subjects.setdefault(url, subject)
    return list(subjects.values())


def unentered(folders: Sequence[Folder]) -> list[str]:
    """The subfolders that were not read, which may hold more files. This blocks."""
    problems = ((one.root, *problem) for one in map(Folder.snapshot, folders) for problem in one.problems)
    return [printable(f"{path}: {cause}") for root, path, cause in problems if (root / path).is_dir()]


def _attached_subject(document: Attachment) -> Subject:
    url, text = url_of(document), document["text"]
    return Subject(name=document["name"], version=digest(url, text), url=url, tokens=estimate_tokens(text))


def first_tokens(tokens: int, columns: int, reading: Allowances) -> int:
    """About how much of a file is first shown."""
    if _is_short(tokens, reading):
        return tokens
    return min(tokens, _OPENING_TOKENS + columns * _for_a_column(tokens, columns, reading))


def first_results(page: CutPage, columns: Sequence[Column], ask: str, reading: Allowances) -> list[ToolResult]:
    """All of a short file. Of a long one, its opening and what suits each column. This blocks."""
    found, tokens = Retrieved([page], {page.url: 0}), estimate_tokens(page.text)
    if _is_short(tokens, reading):
        whole = reading._replace(part=reading.part * 2)
        return [choose(read_request(page.url, 0, page.title), found, ask, (), whole)]
    opening = read_request(page.url, 0, "its opening")
    opening["arguments"]["after"] = -1
    results = [choose(opening, found, ask, (), reading._replace(passages=_OPENING_TOKENS))]
    results[0]["guidance"] = ""
    each = _for_a_column(tokens, len(columns), reading)
    for column in columns:
        allowance = reading._replace(passages=each, least_passages=each // 2)
        results.append(choose(search_request(query_for(column)), found, ask, passages_in(results), allowance))
        results = with_heads(page, results, -1)
    return results


def with_heads(page: CutPage, results: Sequence[ToolResult], since: int) -> list[ToolResult]:
    """The last result also gets the heads of the tables in those from `since` on, so earlier ids stay as they are."""
    seen = {passage["index"] for passage in passages_in(results)}
    heads = [head for head in heads_of(page, passages_in(results[since:])) if head["index"] not in seen]
    *earlier, last = results
    count = len(last["passages"])
    ranks = [*last.get("best_first", range(count)), *range(count, count + len(heads))]
    return [*earlier, {**last, "passages": [*last["passages"], *heads], "best_first": ranks}]


def query_for(column: Column) -> str:
    return f"{label_of(column['name'])} {column['description']}".strip()


def _is_short(tokens: int, reading: Allowances) -> bool:
    return tokens <= reading.part // 2


def _for_a_column(tokens: int, columns: int, reading: Allowances) -> int:
    return max(min(int(tokens * _FIRST_SHARE / columns), reading.passages), _LEAST_FOR_A_COLUMN)
