"""The user's JSON Schema or pydantic model, and values held to it."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any, cast

from pydantic import BaseModel

from ...evidence.support.document import read
from ...runtime.errors import UsageError
from ...runtime.text import one_line

GivenSchema = type[BaseModel] | Mapping[str, Any]
Schema = dict[str, Any]

_MOST_PARTS = 20_000
_LARGEST_STORED_INTEGER = 2**63 - 1
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}


def load_schema(given: object) -> Schema:
    """A valid schema in which every reference is replaced by what it refers to."""
    from jsonschema import Draft202012Validator, SchemaError

    if isinstance(given, type) and issubclass(given, BaseModel):
        given = given.model_json_schema()
    if not (isinstance(given, Mapping) and given):
        raise UsageError("The schema is neither a pydantic model class nor a JSON Schema object.")
    root, parts = cast("Schema", given), iter(range(_MOST_PARTS))

    def inlined(part: Any, within: tuple[str, ...]) -> Any:
        if next(parts, None) is None:
            raise UsageError(f"The schema is over the limit of {_MOST_PARTS:,} parts. Ask for less.")
        if isinstance(part, list):
            return [inlined(item, within) for item in cast("list[Any]", part)]
        if not isinstance(part, Mapping):
            return part
        fields = cast("Schema", part)
        own = {key: inlined(value, within) for key, value in fields.items() if not _is_plumbing(key, fields, root)}
        if not isinstance(reference := fields.get("$ref"), str):
            return own
        if reference in within:
            raise UsageError(f"The schema's {reference} contains itself. Spell out the levels that you want.")
        return {**inlined(_referred_to(reference, root), (*within, reference)), **own}

    schema = inlined(root, ())
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise UsageError(f"The schema is not valid at {error.json_path}: {one_line(error.message, 200)}.") from None
    return schema


def _is_plumbing(key: str, fields: Schema, root: Schema) -> bool:
    return key.startswith("$") or (key == "definitions" and fields is root)


def _referred_to(reference: str, root: Schema) -> Schema:
    target: Any = root if reference.startswith("#") else None
    for key in reference.split("/")[1:]:
        target = cast("Schema", target).get(key) if isinstance(target, Mapping) else None
    if not isinstance(target, Mapping):
        raise UsageError(f"The schema refers to {one_line(reference, 80)}, which is not in it. Define it under $defs.")
    return cast("Schema", target)


def alternatives(schema: Schema | bool) -> Iterator[Schema]:
    """The schema, and those that it is made of. An optional field of a model is a choice between its type and null."""
    if isinstance(schema, dict):
        yield schema
        for key in ("anyOf", "oneOf", "allOf"):
            for part in schema.get(key, ()):
                yield from alternatives(part)


def keyword(schema: Schema, name: str) -> Any:
    return next((part[name] for part in alternatives(schema) if name in part), None)


def kinds_of(schema: Schema) -> list[str]:
    """The JSON types that it names, without null. A string in the format of a date is a "date"."""
    named = (part.get("type", ()) for part in alternatives(schema))
    kinds = dict.fromkeys(kind for types in named for kind in ([types] if isinstance(types, str) else types))
    is_date = keyword(schema, "format") == "date"
    return ["date" if is_date and kind == "string" else kind for kind in kinds if kind != "null"]


def typed(value: Any, schema: Schema) -> Any:
    """The value in the schema's type, where it is only spelt otherwise. Raises ValueError if it does not fit."""
    value = _respelt(json.loads(json.dumps(value, allow_nan=False), parse_int=_storable_integer), schema)
    if problem := problem_with(value, schema):
        raise ValueError(problem)
    return value


def problem_with(value: Any, schema: Schema) -> str | None:
    if not schema or not (error := next(_validator(json.dumps(schema)).iter_errors(value), None)):
        return None
    return one_line(f"{'.'.join(map(str, error.path))} {error.message}", 200)


@lru_cache(maxsize=256)
def _validator(schema: str) -> Any:
    from jsonschema import Draft202012Validator, FormatChecker

    return Draft202012Validator(json.loads(schema), format_checker=FormatChecker(["date"]))


def _storable_integer(digits: str) -> int | str:
    return digits if abs(int(digits)) > _LARGEST_STORED_INTEGER else int(digits)


def _respelt(value: Any, schema: Schema) -> Any:
    kinds = kinds_of(schema)
    if kinds == ["array"]:
        items = cast("list[Any]", value) if isinstance(value, list) else [value]
        return [_respelt(item, keyword(schema, "items") or {}) for item in items]
    if kinds == ["integer"] and isinstance(value, float) and value.is_integer():
        return _storable_integer(str(int(value)))
    if kinds == ["string"] and type(value) in (int, float):
        value = str(value)
    if not isinstance(value, str):
        return value
    for option in keyword(schema, "enum") or ():
        if str(option).casefold() == value.strip().casefold():
            return option
    if kinds == ["boolean"]:
        return _BOOLEANS.get(value.strip().lower(), value)
    if kinds == ["date"]:
        return date_in(value) or value
    if kinds and set(kinds) <= {"number", "integer"} and (number := number_in(value)) is not None:
        return _storable_integer(str(int(number))) if float(number).is_integer() else number
    return value


def number_in(text: str) -> float | None:
    """The number that the whole text spells, such as "$1.5 million", if it can be read in only one way."""
    signed = text.strip().replace("−", "-")
    sign, text = -1 if signed.startswith("-") else 1, signed.removeprefix("-")
    if re.fullmatch(r"\d{1,30}", text):  # A year too, which is not counted among a text's figures.
        return sign * int(text)
    figures = read(text).figures
    if len(figures) != 1 or (figures[0].start, figures[0].end) != (0, len(text)) or len(figures[0].readings) != 1:
        return None
    return round(sign * figures[0].readings[0].value, 10)


def date_in(text: str) -> str | None:
    """The day that the whole text spells, as YYYY-MM-DD, if it can be read in only one way."""
    dates = read(text := text.strip()).dates
    if len(dates) == 1 and (dates[0].start, dates[0].end) == (0, len(text)) and len(set(dates[0].readings)) == 1:
        with suppress(ValueError):
            return date(*dates[0].readings[0]).isoformat()
    return None
