"""What a model may ask for, and how its asking becomes tool calls."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, model_validator

from ...llm import BadReply
from ...runtime.text import one_line
from ...tools.sources.toolbox import FIND
from .results import Request, ToolResult, passage_ids, passages_in, source_ids

_LONGEST_QUERY = 400
HOW_TO_READ = """\
{"read": ["S1"]} gives the rest of a short (excerpt), or a long one's outline. For a part, write "S1 § A heading", \
"S1 pages 4-6", "S1 lines 10-80", "S1 search keywords", or a passage's id to read on from it."""
HOW_TO_FIND = """\
{"find": [{"files": "*.md", "phrases": ["exact words"]}]} counts all of the user's files that match the pattern and \
hold every phrase (* is any text), and shows those lines, so add a phrase for each line that you want to see. Use it \
for "all" and "how many". With no phrases it lists files, which you can read by path."""

_PART = r"outline|§.*|(?:section|heading|search)\b.*|(?:pages?|pp?\.?|lines?|L) ?\d.*"
_BY_ID = re.compile(r"\[? ?(?P<name>[SPF]\d+) ?\]?(?:[\s:,]+|(?=§)|$)(?P<part>.*)", re.IGNORECASE)
_BY_FILE_NAME = re.compile(rf"(?P<name>.+?\.\w+)(?:[\s:,]+(?P<part>{_PART}))?", re.IGNORECASE)


def listed(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value  # pyright: ignore[reportUnknownVariableType]


def _always_listed(value: object) -> object:
    return listed(value or [])


Texts = Annotated[list[str], BeforeValidator(_always_listed)]


class ToolUse(BaseModel):
    tool: str
    arguments: dict[str, Any] = {}


class Find(BaseModel):
    files: str = "*"
    phrases: Texts = []
    page: int = 1

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_phrase(cls, value: object) -> object:
        return {"phrases": [value]} if isinstance(value, str) else value


class Asking(BaseModel):
    """The part of a reply that asks for tools."""

    search: Texts = []
    read: Texts = []
    find: Annotated[list[Find], BeforeValidator(_always_listed)] = []
    call: Annotated[list[ToolUse], BeforeValidator(_always_listed)] = []

    @property
    def asks(self) -> bool:
        return bool(self.search or self.read or self.find or self.call)


def search_request(query: str) -> Request:
    return Request(tool="search", arguments={"query": query}, label=query)


def search_for(words: str) -> Request:
    """A search in words that were not written as a query, and may be of any length."""
    return search_request(one_line(words, _LONGEST_QUERY))


def read_request(url: str, source: int | None, label: str, part: str = "") -> Request:
    """`source` is the place of the source that can read the page again. `part` is as HOW_TO_READ has it."""
    return Request(tool="read", arguments={"url": url, "source": source, "part": part}, label=f"{label} {part}".strip())


def requests_of(
    reply: Asking, results: Sequence[ToolResult], *, has_files: bool, ids: Mapping[int, str] | None = None
) -> list[Request]:
    """`ids` are as `list_results` was given them, if they were not the usual ones."""
    ids = ids or passage_ids(results)
    requests = [search_request(query) for query in map(one_line, reply.search) if query]
    requests += [_read(one_line(asked), results, ids, has_files) for asked in reply.read]
    for find in reply.find:
        label = json.dumps(find.model_dump(exclude_defaults=True), ensure_ascii=False)
        requests.append(Request(tool=FIND, arguments=find.model_dump(), label=label))
    for use in reply.call:
        if use.tool == "read":
            raise BadReply('to read a source, use {"read": ["S1"]}')
        label = json.dumps(use.arguments, ensure_ascii=False)
        requests.append(Request(tool=use.tool, arguments=use.arguments, label=label))
    return requests


def _read(asked: str, results: Sequence[ToolResult], ids: Mapping[int, str], has_files: bool) -> Request:
    """A model can open only what a source holds, so it names a page by id or a file by path, never by address."""
    unknown = BadReply(f"read takes the id of a source or passage in the results, and {one_line(asked, 40)!r} is none")
    if not (by_id := _BY_ID.fullmatch(asked)):
        if not has_files or "://" in asked:
            raise unknown
        by_name = _BY_FILE_NAME.fullmatch(asked)
        path, part = (by_name["name"], by_name["part"] or "") if by_name else (asked, "")
        return read_request(path, None, path, part)
    name, part = by_id["name"].upper(), by_id["part"]
    passages, sources = passages_in(results), source_ids(results)
    named = (one for number, one in enumerate(passages, 1) if name in (ids.get(number, ""), sources[one["url"]]))
    if not (passage := next(named, None)):
        raise unknown
    origins = {url: place for result in results for url, place in result["origins"].items()}
    request = read_request(passage["url"], origins.get(passage["url"]), passage["title"], part)
    if not name.startswith("S") and not re.fullmatch(_PART, part, re.IGNORECASE):
        request["arguments"]["after"], request["label"] = passage["index"], f"{passage['title']}, on from {name}"
    return request
