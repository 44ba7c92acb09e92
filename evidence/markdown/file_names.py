"""The files that an entry in a list of sources names, as in `Ferry review, reports/May (final).pdf, p. 2`."""

import re

_SUFFIX = re.compile(r"(?<=\S)\.(?:md|markdown|txt|rst|html?|pdf|docx|pptx|xlsx|[ct]sv)\b", re.IGNORECASE)
# A name may hold spaces and brackets, so it starts after the last thing that no name holds.
_BEFORE_A_NAME = re.compile(
    r"""^\W*?(?:\d{1,3}[.)、] |and\s)|[,:;.)]\s(?!\()|[“"<]|\((?![^()]*\))|(?<!\S)see\s""",
    re.IGNORECASE,
)
_FILE_URL = re.compile(r"file://[^\s<>]+")
_PLACE_OR_YEAR = re.compile(r"[\W\d]*|\W?\s?[,;(–—-].{1,60}| pp?\. ?\d.{0,10}")
_TITLE_BEFORE = re.compile(r"\s[-–—]\s|(?<!\S)(?:in|from)\s", re.IGNORECASE)
_LONGEST_NAME = 300


def file_names(entry: str, *, anywhere: bool) -> list[str]:
    """Unless `anywhere`, they must end the entry, apart from a page or a year: a sentence may only mention a file."""
    if addresses := _FILE_URL.findall(entry):
        return addresses
    names: list[str] = []
    start = 0
    for suffix in _SUFFIX.finditer(entry):
        words, start = entry[max(start, suffix.end() - _LONGEST_NAME) : suffix.end()], suffix.end()
        names.append(_BEFORE_A_NAME.split(words)[-1].strip())
    return names if anywhere or _PLACE_OR_YEAR.fullmatch(entry, start) else []


def readings(name: str) -> list[str]:
    """`Fares - May.md` may be one name, or a title and then a name. Only the folder can tell."""
    return [name, *(name[title.end() :] for title in _TITLE_BEFORE.finditer(name))]
