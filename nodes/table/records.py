"""The fields that a file opens with, where no heading stands over them and no prose beside them."""

import json
import re
from typing import NamedTuple

from ...evidence.cutting.blocks import BlockReader
from ...evidence.passages import Page

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(?P<fields>.*?)\n\1$", re.DOTALL | re.MULTILINE)
# Indented lines and the items of a list go on with a field's value.
_FIELD = re.compile(
    r"\s*(?P<line>(?:[-+*] +)?(?P<name>[*\w][\w *()/'-]{0,40})[:：=]"
    r"(?P<value>.*(?:\n(?:[ \t]+\S.*|- [^\n:：]+$))*))",
    re.MULTILINE,
)
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
# Words that end as a sentence does, or that run on in small letters.
_PROSE = re.compile(r"\w \w{2,}[.!?](?!\S)|[。！？]|(?<!\S)[^\W\dA-Z_]+(?: [^\W\dA-Z_]+){2}")
_LONGEST_HEADING = 500


class Field(NamedTuple):
    """`line` is the field as the file has it."""

    name: str
    value: str
    line: str


def record_of(page: Page) -> list[Field]:
    """Empty unless fields are all that there is up to the first heading. A title is a heading like any other."""
    if page.text.lstrip().startswith("{"):
        return _json_record(page.text)
    front = _FRONT_MATTER.match(page.text)
    text, fields, end = front["fields"] if front else page.text, list[Field](), 0
    while found := _FIELD.match(text, end):
        fields.append(Field(bare(found["name"]), bare(found["value"]), found["line"].strip()))
        end = found.end()
    if front and text[end:].strip():
        return []
    if not _ends_at(page, front.end() if front else end) or any(_is_prose(field, page.title) for field in fields):
        return []
    # A name with no value, as in "Old terms:", is a heading for the fields below it.
    return fields[: next((place for place, field in enumerate(fields) if not field.value), None)]


def bare(text: str) -> str:
    return " ".join(text.split()).strip("*`\"' ")


def _ends_at(page: Page, end: int) -> bool:
    if not (rest := page.text[end:].lstrip()[:_LONGEST_HEADING]):
        return True
    # In code, what looks like a heading is a comment.
    block = None if page.code else next(BlockReader(rest).blocks(0, len(rest)), None)
    return bool(block and (block.kind, block.start) == ("heading", 0))


def _is_prose(field: Field, title: str) -> bool:
    return bool(_PROSE.search(field.name) or (field.value != bare(title) and _PROSE.search(field.value)))


def _json_record(text: str) -> list[Field]:
    """Its own single values. One in a list or an inner object stands under that one's name."""
    try:
        record: dict[str, object] = json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return []
    if any(_PROSE.search(found[1]) for found in _JSON_STRING.finditer(text)):
        return []
    pairs = re.finditer(rf"{_JSON_STRING.pattern}(?:\s*:\s*(?P<value>{_JSON_STRING.pattern}|[-+.\w]+))?", text)
    singles = (found for found in pairs if found["value"] and isinstance(record.get(found[1]), str | bool))
    return [Field(found[1], bare(found["value"]), found[0]) for found in singles]
