"""How a file is laid out in the index.

A document is indexed as parts, so that it ranks by its best one. The first part also stores the whole. Every record
carries the stamp of the file's version, so the index is its own manifest and one commit changes both.
"""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath

import tantivy
from tantivy import Query

from ...evidence.text.words import index_terms, prepared
from .document import ParsedFile

# Raise it when a reader, the terms or the schema change: older indexes are then rebuilt.
FORMAT_VERSION = 5
TOKENIZER = "words"
PART_CHARACTERS = 2000
MAX_NAME_TERMS = 8

_QUALIFIER = re.compile(r"\([^()]*\)$")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for keyword in ("stamp", "kind", "name"):
        builder.add_text_field(keyword, tokenizer_name="raw", index_option="basic")
    for searched in ("heading", "body"):
        builder.add_text_field(searched, tokenizer_name=TOKENIZER)
    for number in ("file", "start"):
        builder.add_unsigned_field(number, indexed=True, fast=True)
    # Bytes can hold a file name that is not valid Unicode and, unlike text, be stored without being indexed.
    builder.add_bytes_field("path", stored=True, indexed=True)
    for stored in ("title", "text", "cause"):
        builder.add_bytes_field(stored, stored=True)
    return builder.build()


SCHEMA = _schema()
DOCUMENTS = Query.term_query(SCHEMA, "kind", "document", "basic")
FAILURES = Query.term_query(SCHEMA, "kind", "failure", "basic")


def document_records(stamp: str, path: str, document: ParsedFile) -> Iterator[tantivy.Document]:
    location = str(PurePath(os.fsencode(path).decode(errors="ignore")).with_suffix(""))
    heading = prepared(
        document.title if index_terms(location) == index_terms(document.title) else f"{document.title} {location}"
    )
    for start, end in _parts(document.text):
        record = _record(stamp)
        record.add_unsigned("start", start)
        record.add_text("heading", heading)
        record.add_text("body", prepared(document.text[start:end]))
        if start == 0:
            record.add_text("kind", "document")
            for name in _names(document, PurePath(location).name):
                record.add_text("name", name)
            record.add_bytes("path", os.fsencode(path))
            record.add_bytes("title", document.title.encode())
            record.add_bytes("text", document.text.encode())
        yield record


def failure_record(stamp: str, path: str, cause: str) -> tantivy.Document:
    record = _record(stamp)
    record.add_text("kind", "failure")
    record.add_bytes("path", os.fsencode(path))
    record.add_bytes("cause", cause.encode())
    return record


def stored(record: tantivy.Document, field: str) -> str:
    value = bytes(record[field][0])
    return os.fsdecode(value) if field == "path" else value.decode()


def stored_document(record: tantivy.Document) -> ParsedFile:
    return ParsedFile(stored(record, "title"), stored(record, "text"))


def matching(searcher: tantivy.Searcher, query: Query, limit: int) -> Iterator[tantivy.Document]:
    if limit > 0:
        for _, address in searcher.search(query, min(limit, searcher.num_docs + 1), count=False).hits:
            yield searcher.doc(address)


def _record(stamp: str) -> tantivy.Document:
    record = tantivy.Document()
    record.add_text("stamp", stamp)
    record.add_unsigned("file", int(stamp, 16))
    return record


def _names(document: ParsedFile, stem: str) -> set[str]:
    """What other documents might call this one: its title, its file's name, or a short first line."""
    first_line = document.text[:PART_CHARACTERS].partition("\n")[0]
    names = (index_terms(_QUALIFIER.sub("", name)) for name in (document.title, stem, first_line))
    return {" ".join(name) for name in names if 0 < len(name) <= MAX_NAME_TERMS}


def _parts(text: str) -> Iterator[tuple[int, int]]:
    """Spans that end at the strongest boundary in their second half."""
    start = 0
    while len(text) - start > PART_CHARACTERS:
        limit = start + PART_CHARACTERS
        cuts = (text.rfind(mark, limit - PART_CHARACTERS // 2, limit) for mark in ("\f", "\n\n", "\n", ". ", "。", " "))
        end = next((cut + 1 for cut in cuts if cut >= 0), limit)
        yield start, end
        start = end
    yield start, len(text)
