"""How a file is laid out in the index.

A document is indexed as parts, so that it ranks by its best one. The first part also stores the whole, and where
its passages lie. Every record carries the stamp of the file's version, so the index is its own manifest and
one commit changes both.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import tantivy
from tantivy import Query

from ...evidence.cutting import Layout
from ...evidence.names import LONGEST_NAME, name_terms, names_of_file
from ...evidence.passages import CutPage
from ...evidence.text.words import index_terms, prepared
from .document import ParsedFile

# Raise it when a reader, the cutting, the terms or the schema change: older indexes are then rebuilt.
FORMAT_VERSION = 19
TOKENIZER = "words"
PART_CHARACTERS = 2000

Record = tantivy.Document

_QUALIFIER = re.compile(r"\([^()]*\)$")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for keyword in ("stamp", "kind", "name", "file_name"):
        builder.add_text_field(keyword, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("body", tokenizer_name=TOKENIZER)
    builder.add_text_field("label", tokenizer_name="whitespace", index_option="basic")
    for number in ("file", "start"):
        builder.add_unsigned_field(number, indexed=True, fast=True)
    # Bytes can hold a file name that is not valid Unicode and, unlike text, be stored without being indexed.
    builder.add_bytes_field("title", stored=True, indexed=True)
    for stored in ("path", "text", "layout", "traits", "cause"):
        builder.add_bytes_field(stored, stored=True)
    return builder.build()


SCHEMA = _schema()
DOCUMENTS = Query.term_query(SCHEMA, "kind", "document", "basic")
SKIMMED = Query.term_query(SCHEMA, "kind", "skimmed", "basic")
FAILURES = Query.term_query(SCHEMA, "kind", "failure", "basic")


def document_records(stamp: str, path: str, document: ParsedFile, layout: str) -> Iterator[Record]:
    location = PurePath(printable(path))
    label = " ".join(dict.fromkeys(name_terms(f"{document.title} {location.with_suffix('')}")))
    if document.skimmed:  # Its text is stored apart, since most searches want only the title.
        record = _record(stamp)
        record.add_text("kind", "skimmed")
        record.add_bytes("text", document.text.encode())
        yield record
    whole_text = "" if document.skimmed else document.text
    for start, end in _parts(document.text):
        record = _record(stamp)
        record.add_unsigned("start", start)
        record.add_text("label", label)
        record.add_text("body", prepared(document.text[start:end]))
        if start == 0:
            record.add_text("kind", "document")
            for name in _names(document, location.stem):
                record.add_text("name", name)
            for name in names_of_file(location.as_posix()):
                record.add_text("file_name", name)
            traits = [document.lines_kept, document.code, document.ocr_pages]
            stored = {"title": document.title, "text": whole_text, "layout": layout, "traits": json.dumps(traits)}
            for field, value in stored.items():
                record.add_bytes(field, value.encode())
        yield record
    yield from (failure_record(stamp, path, part) for part in document.unread)


def failure_record(stamp: str, path: str, cause: str) -> Record:
    record = _record(stamp)
    record.add_text("kind", "failure")
    record.add_bytes("path", os.fsencode(path))
    record.add_bytes("cause", cause.encode())
    return record


def stored(record: Record, field: str) -> str:
    value = bytes(record[field][0])
    return os.fsdecode(value) if field == "path" else value.decode()


def stored_page(record: Record, url: str, title: str) -> CutPage:
    text, (lines_kept, code, ocr_pages) = stored(record, "text"), json.loads(stored(record, "traits"))
    layout = Layout.restored(text, stored(record, "layout"))
    return CutPage(url, title, text, lines_kept=lines_kept, code=code, ocr_pages=tuple(ocr_pages), layout=layout)


def stamps(searcher: tantivy.Searcher, query: Query) -> set[str]:
    return {stamp for stamp, _ in searcher.terms_with_prefix("stamp", "", query)}


def printable(path: str) -> str:
    return os.fsencode(path).decode(errors="ignore")


def file_number(stamp: str) -> int:
    return int(stamp, 16)


def among(files: Iterable[int]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, "file", list(files)), 0)


def whole(searcher: tantivy.Searcher, file: int, kind: Query = DOCUMENTS) -> Record:
    # Not `among`, which takes some thirty times as long.
    return next(matching(searcher, kind.and_must_match(Query.term_query(SCHEMA, "file", file, "basic")), 1))


def matching(searcher: tantivy.Searcher, query: Query, limit: int) -> Iterator[Record]:
    if limit > 0:
        for _, address in searcher.search(query, min(limit, searcher.num_docs + 1), count=False).hits:
            yield searcher.doc(address)


def _record(stamp: str) -> Record:
    record = tantivy.Document()
    record.add_text("stamp", stamp)
    record.add_unsigned("file", file_number(stamp))
    return record


def _names(document: ParsedFile, stem: str) -> set[str]:
    """What other documents might call this one: its title, its file's name, or a short first line."""
    first_line = document.text[:PART_CHARACTERS].partition("\n")[0]
    names = (index_terms(_QUALIFIER.sub("", name)) for name in (document.title, stem, first_line))
    return {" ".join(name) for name in names if 0 < len(name) <= LONGEST_NAME}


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
