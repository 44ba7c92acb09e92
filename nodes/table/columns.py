"""A table's columns: from the user's list or schema, and as prompts show them."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from ...llm.prompts import as_data
from ...runtime.errors import UsageError
from ...runtime.text import one_line
from .schemas import Schema, keyword, kinds_of
from .state import Column

MOST_COLUMNS = 100
# Stands among a row's cells for the request's condition. No column can have this name.
CONDITION = Column(name="", description="why it does not meet a condition of the request", schema={"type": "string"})

TYPES: dict[str, Schema] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "list": {"type": "array"},
}
_TYPE_NAMES = {"string": "text", "array": "list"}
_ITEM = re.compile(r"(?:\([^()]*\)|[^,，])+")
_NOT_SHOWN = ("title", "description", "default")


def split_columns(text: str) -> list[str]:
    """At the commas that are not in brackets."""
    return [item for item in _ITEM.findall(text) if item.strip()]


def columns_of(specifications: object) -> list[Column]:
    """Each is a name, then optionally a type and a description after colons: "fee: number: a month, in euros"."""
    items: Any = split_columns(specifications) if isinstance(specifications, str) else specifications
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in cast("list[Any]", items)):
        raise UsageError("`columns` is a list of names. For more than a name can say, give `schema`.")
    return checked([_column(one_line(item)) for item in cast("list[str]", items)])


def _column(specification: str) -> Column:
    name, _, rest = (part.strip() for part in specification.partition(":"))
    kind, _, description = (part.strip() for part in rest.partition(":"))
    if schema := TYPES.get(_TYPE_NAMES.get(kind, kind)):
        return Column(name=name, description=description, schema=schema)
    return Column(name=name, description=rest, schema={})


def columns_in(schema: Schema) -> list[Column]:
    """The schema is that of one row, or of a list of rows."""
    properties = keyword(keyword(schema, "items") or schema, "properties")
    if not properties:
        raise UsageError('The schema names no columns. Give an object with "properties", one for each column.')
    return checked([column_for(name, part) for name, part in properties.items()])


def column_for(name: str, schema: Schema | bool | None) -> Column:
    schema = schema if isinstance(schema, dict) else {}
    values = {key: value for key, value in schema.items() if key not in _NOT_SHOWN}
    return Column(name=name, description=one_line(keyword(schema, "description") or ""), schema=values)


def checked(columns: list[Column]) -> list[Column]:
    if len(columns) > MOST_COLUMNS:
        raise UsageError(f"There are {len(columns)} columns, and the limit is {MOST_COLUMNS}. Make several tables.")
    if not all(column["name"].strip() for column in columns):
        raise UsageError("A column has no name. Write its name first, as in fee:number.")
    if doubled := [name for name, count in Counter(key_of(c["name"]) for c in columns).items() if count > 1]:
        raise UsageError(f"Two columns are named {doubled[0]!r}. Rename one.")
    return columns


def key_of(name: str) -> str:
    """The same for the spellings that a model or a user may give one name."""
    return label_of(name).casefold()


def label_of(name: str) -> str:
    return one_line(name.replace("_", " "))


def type_of(column: Column) -> str:
    kinds = kinds_of(column["schema"])
    return _TYPE_NAMES.get(kinds[0], kinds[0]) if len(kinds) == 1 else ""


def list_columns(columns: Sequence[Column]) -> str:
    return "\n".join(map(_described, columns))


def _described(column: Column) -> str:
    schema = column["schema"]
    kind = type_of(column) if schema in TYPES.values() else json.dumps(schema, ensure_ascii=False) if schema else ""
    return as_data(column["name"] + (kind and f" ({kind})") + (column["description"] and f": {column['description']}"))
