"""The user's own rows: names, or records whose columns are kept."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, cast

from ...runtime.errors import UsageError
from ...runtime.text import one_line, storable
from ..steps import Note
from .cells import as_text
from .columns import checked, key_of
from .files import digest
from .schemas import typed
from .state import Column, Subject

MOST_ROWS = 200_000
_LONGEST_NAME = 300


def given_subjects(rows: object) -> list[Subject]:
    """A record is named by its first column that is not one of numbers, as an id would find nothing in a search."""
    items = cast("Sequence[Any]", rows) if isinstance(rows, list | tuple) else ()
    if not items or not all(isinstance(item, str | Mapping) for item in items):
        raise UsageError("`rows` is a list of names, or of objects with the same keys, and has at least one.")
    if len(items) > MOST_ROWS:
        raise UsageError(f"There are {len(items):,} rows, and the limit is {MOST_ROWS:,}. Make several tables.")
    records = [{} if isinstance(item, str) else _stored(item) for item in items]
    headers = list(dict.fromkeys(header for record in records for header in record))
    naming = sorted(headers, key=lambda header: not _has_names(records, header))
    subjects: list[Subject] = []
    for number, (item, record) in enumerate(zip(items, records, strict=True), 1):
        names = [item] if isinstance(item, str) else [as_text(record.get(header)) for header in naming]
        if not (name := next(filter(None, (one_line(name, _LONGEST_NAME) for name in names)), None)):
            raise UsageError(f"Row {number} is empty. Leave it out.")
        given = {header: record.get(header) for header in headers}
        subjects.append(Subject(name=name, version=digest([v for v in given.values() if as_text(v)]), given=given))
    return subjects


def given_notes(notes: object) -> list[Note]:
    """What was left out or changed when the rows were read from their file."""
    if not isinstance(notes, list | tuple | None):
        raise UsageError("`rows_notes` is a list of sentences.")
    return [Note(kind="own_rows", detail=one_line(str(note), 500)) for note in cast("Sequence[object]", notes or ())]


def _stored(record: Mapping[Any, Any]) -> dict[str, Any]:
    """As JSON has it, with no value for pandas' NaN."""
    plain = json.loads(json.dumps(dict(record), default=str), parse_constant=lambda _: None)
    return {one_line(k): storable(v) if isinstance(v, str) else typed(v, {}) for k, v in plain.items()}


def _has_names(records: Sequence[Mapping[str, Any]], header: str) -> bool:
    return any(any(map(str.isalpha, as_text(record.get(header)))) for record in records)


def own_columns(subjects: Sequence[Subject]) -> list[str]:
    return list(subjects[0].get("given", {})) if subjects else []


def blank_columns(subjects: Sequence[Subject]) -> list[Column]:
    """A column that the user left empty is one to fill."""
    blank = [name for name in own_columns(subjects) if not any(as_text(s.get("given", {})[name]) for s in subjects)]
    return checked([Column(name=name, description="", schema={}) for name in blank])


def given_keys(subject: Subject) -> set[str]:
    """Of the columns that the user has filled in for this row."""
    return {key_of(name) for name, value in subject.get("given", {}).items() if as_text(value)}
