"""Reading the output of LangChain retrievers and tools, where a record with an address is a page of its own."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from pathlib import Path
from typing import Any, cast

from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from pydantic import BaseModel

from ...evidence.passages import Page
from ...runtime.errors import CallFailed
from ...runtime.text import describe
from .results import check_length, is_web_url, parse_date, urls_in
from .source import Scope

_URL_KEYS = ("url", "link", "href", "uri", "source", "source_url", "sourceurl", "final_url", "entry_id", "entry id")
_TITLE_KEYS = ("title", "name", "headline")
_TEXT_KEYS = ("raw_content", "page_content", "content", "text", "markdown", "body", "snippet", "description", "summary")
_DATE_KEYS = ("published", "published_date", "publisheddate", "published_at", "date")


def document_pages(documents: Sequence[Document], scope: Scope) -> list[Page]:
    return join_chunks([page for document in documents if (page := _page_in_scope(document, scope))])


def tool_pages(title: str, output: object, scope: Scope, arguments: Sequence[object]) -> tuple[list[Page], bool]:
    """The pages in scope, and whether text had to be withheld. What has no address is one page, called `title`."""
    attached = _Records(scope, arguments)
    if isinstance(output, ToolMessage):
        if output.status == "error":
            raise CallFailed(f"{title} failed: {describe(output.text)}")
        # An artifact is the same result with its addresses intact, unless it is too short to be more than a list.
        attached.rest_of(output.artifact)
        if attached.left_out or sum(len(page.text) for page in attached.pages) * 2 > len(output.text):
            return join_chunks(attached.pages), False
        output = output.content
    reading = _Records(scope, arguments)
    rest = "\n".join(_lines(reading.rest_of(output)))
    check_length(title, rest)
    # There is no telling which part of loose text came from which of the sites that it names.
    withheld = bool(rest) and (reading.left_out or not all(map(scope.admits_url, urls_in(rest))))
    origin = attached.pages[0] if len(attached.pages) == 1 else Page("", title, "")
    loose = [replace(origin, text=rest)] if rest and not withheld else []
    return [*join_chunks(reading.pages), *loose], withheld and not reading.left_out


def join_chunks(pages: Sequence[Page]) -> list[Page]:
    by_address: dict[str | int, list[Page]] = {}
    for place, page in enumerate(pages):
        by_address.setdefault(page.url or place, []).append(page)
    return [
        replace(chunks[0], text="\n\n".join(dict.fromkeys(chunk.text for chunk in chunks)))
        for chunks in by_address.values()
    ]


@dataclass
class _Records:
    scope: Scope
    arguments: Sequence[object]
    pages: list[Page] = field(default_factory=list[Page])
    left_out: bool = False

    def rest_of(self, value: object) -> object:
        """Moves the records in `value` to `pages`, and returns what remains."""
        match value:
            case Document():
                return self._take(_page_in_scope(value, self.scope))
            case BaseModel():
                return self.rest_of(dict(value))
            case {"type": "text", "text": str(text)}:
                return self.rest_of(text)
            case {"type": "image" | "audio" | "file", "base64": str()}:
                return None
            case Mapping():
                return self._rest_of_mapping(cast("Mapping[object, object]", value))
            case list() | tuple():
                return [self.rest_of(item) for item in cast("Sequence[object]", value)]
            case str() if value.lstrip().startswith(("{", "[")):
                with suppress(ValueError):
                    return self.rest_of(json.loads(value))
            case _ if is_dataclass(value) and not isinstance(value, type):
                return self.rest_of(asdict(value))
            case _:
                pass
        return value

    def _rest_of_mapping(self, mapping: Mapping[object, object]) -> object:
        fields = {str(key): value for key, value in mapping.items()}
        about = _described(fields)
        if not all(map(self.scope.admits_url, _addresses(about))):
            return self._take(None)
        if not (address := next(filter(is_web_url, _addresses(about)), None)):
            # An echo of the query is the model's own words, which must not become evidence.
            return {
                key: self.rest_of(value)
                for key, value in fields.items()
                if not (key in ("query", "q") and value in self.arguments)
            }
        page = _page(address, about, "")
        content = {key: value for key, value in fields.items() if value not in (page.url, page.title)}
        prose = [text for key in _TEXT_KEYS if isinstance(text := content.get(key), str)]
        details = {key: self.rest_of(value) for key, value in content.items() if value not in prose}
        text = "\n\n".join([*prose, *_lines(details)])
        return self._take(replace(page, text=text or page.title or address))

    def _take(self, page: Page | None) -> None:
        if page and self.scope.admits(page):
            self.pages.append(page)
        else:
            self.left_out = True


def _page_in_scope(document: Document, scope: Scope) -> Page | None:
    addresses, page = _addresses(_described(cast("dict[str, Any]", document.metadata))), document_page(document)
    return page if all(map(scope.admits_url, addresses)) and scope.admits(page) else None


def document_page(document: Document) -> Page:
    """A Document as a page, with the address, title and date in its metadata."""
    about = _described(cast("dict[str, Any]", document.metadata))
    addresses = _addresses(about)
    address = next(filter(is_web_url, addresses), addresses[0] if addresses else "")
    page = _page(address, about, document.page_content)
    if not address.startswith("//") and (path := Path(address)).is_absolute():
        page = replace(page, url=path.as_uri(), title=page.title or path.name)
    return page


def _described(fields: Mapping[str, object]) -> dict[str, object]:
    """A record's own fields over those of its metadata, by lower-case name."""
    nested = [cast("Mapping[str, object]", part) for part in [fields.get("metadata")] if isinstance(part, Mapping)]
    return {str(key).lower(): value for part in (*nested, fields) for key, value in part.items()}


def _addresses(about: Mapping[str, object]) -> list[str]:
    return [str(value).strip() for key in _URL_KEYS if (value := about.get(key)) and not isinstance(value, dict | list)]


def _page(url: str, about: Mapping[str, object], text: str) -> Page:
    title = next((str(about[key]) for key in _TITLE_KEYS if about.get(key)), "")
    published = next(filter(None, (parse_date(about[key]) for key in _DATE_KEYS if key in about)), None)
    return Page(url, title, text, published)


def _lines(value: object, label: str = "") -> Iterator[str]:
    """A record in a list is one line, as a table's row is, so that its values stay together."""
    if isinstance(value, dict):
        for key, item in _with_named_rows(cast("dict[str, object]", value)).items():
            yield from _lines(item, f"{label}{key}: ")
    elif isinstance(value, list):
        for item in cast("list[object]", value):
            if not _is_flat(item):
                yield from _lines(item, label)
            elif isinstance(item, list):
                yield label + " | ".join("" if cell is None else str(cell) for cell in cast("list[object]", item))
            elif row := "; ".join(_lines(item)):
                yield label + row
    elif value is not None and value != "":
        yield f"{label}{value}"


def _is_flat(value: Any) -> bool:
    parts: Any = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []  # pyright: ignore[reportUnknownVariableType]
    return bool(parts) and not any(isinstance(part, dict | list) for part in parts)


def _with_named_rows(fields: dict[str, Any]) -> dict[str, Any]:
    """Databases and data frames give the columns' names once, and then rows of values."""
    names, key = fields.get("columns"), next((key for key in ("rows", "data") if key in fields), "")
    with suppress(TypeError, ValueError):
        if _is_flat(names) and all(isinstance(row, list) for row in fields.get(key) or [None]):
            rows = [dict(zip(fields["columns"], row, strict=True)) for row in fields[key]]
            return {name: value for name, value in fields.items() if name != "columns"} | {key: rows}
    return fields
