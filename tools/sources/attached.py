"""The documents that came with the user's messages, as a source. They stand beside the results of every search."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from langchain_core.messages import AnyMessage
from typing_extensions import TypedDict

from ...evidence.passages import Page
from ...runtime.errors import CallFailed
from ...runtime.text import clean, describe, one_line
from .results import ATTACHMENT_SCHEME, check_length
from .source import Coverage, Scope, Source

_FILE_BLOCKS = ("file", "text-plain", "image", "audio", "video")


class Attachment(TypedDict):
    """A document's text, in a form that a run's state can hold."""

    name: str
    text: str
    code: bool
    ocr_pages: list[int]


class Attached(NamedTuple):
    documents: list[Attachment]
    unreadable: list[str]


class AttachedFiles(Source):
    name = "the user's attachments"

    def __init__(self, documents: Sequence[Attachment]) -> None:
        self.pages = list(map(page_of, documents))

    async def prepare(self) -> Coverage:
        listed = "; ".join(f"{page.title}, which begins: {one_line(page.text[:200])}" for page in self.pages)
        return Coverage(f"{self.name}: {listed}")

    async def search(self, query: str, scope: Scope) -> list[Page]:
        return self.pages

    async def read(self, url: str) -> Page | None:
        return next((page for page in self.pages if page.url == url), None)


def read_attachments(messages: Sequence[AnyMessage], known: Sequence[Attachment] = ()) -> Attached:
    """The documents in the user's messages that are not yet `known`. Only the last message's faults are reported."""
    found = Attached([], [])
    for message in (message for message in messages if message.type == "human"):
        found.unreadable.clear()
        for block in (dict(block) for block in message.content_blocks if block["type"] in _FILE_BLOCKS):
            name = _name_of(block)
            try:
                document, unread = _read(block, name)
            except CallFailed as error:
                found.unreadable.append(f"{name}: {describe(error)}")
                continue
            found.unreadable.extend(f"{name}: {part}" for part in unread)
            others = [*known, *found.documents]
            if all(other["text"] != document["text"] for other in others):
                is_taken = any(other["name"] == name for other in others)
                found.documents.append({**document, "name": f"{name} ({len(others) + 1})" if is_taken else name})
    return found


def as_block(document: Attachment) -> dict[str, Any]:
    """The document as part of a message, to hand it to another graph."""
    return {"type": "text-plain", "mime_type": "text/plain", "title": document["name"], "text": document["text"]}


def url_of(document: Attachment) -> str:
    return ATTACHMENT_SCHEME + quote(document["name"], safe="")


def page_of(document: Attachment) -> Page:
    ocr_pages = tuple(document["ocr_pages"])
    return Page(url_of(document), document["name"], document["text"], code=document["code"], ocr_pages=ocr_pages)


def _name_of(block: dict[str, Any]) -> str:
    """LangChain's Python and JavaScript clients each have a place of their own for it."""
    places: list[Any] = [block, block.get("metadata"), block.get("extras")]
    names = (place.get(key) for place in places if hasattr(place, "get") for key in ("filename", "name", "title"))
    return one_line(next((name for name in names if name and isinstance(name, str)), "attachment"), 200)


def _read(block: dict[str, Any], name: str) -> tuple[Attachment, Sequence[str]]:
    """The document, and the parts of it that could not be read."""
    from ..documents import ParsedFile, parse_document

    if isinstance(text := block.get("text"), str):
        parsed = ParsedFile(name, text)
    else:
        parsed = parse_document(_bytes_of(block), name, str(block.get("mime_type") or block.get("mimeType") or ""))
    if not (text := clean(parsed.text)).strip():
        raise CallFailed("it has no text")
    check_length("it", text)
    return Attachment(name=name, text=text, code=parsed.code, ocr_pages=list(parsed.ocr_pages)), parsed.unread


def _bytes_of(block: dict[str, Any]) -> bytes:
    if not isinstance(encoded := block.get("base64") or block.get("data"), str):
        raise CallFailed("the message holds only a reference to it. Attach the file itself, or write its address")
    try:
        return base64.b64decode(encoded.rpartition(",")[2])
    except ValueError:
        raise CallFailed("its data is not base64") from None
