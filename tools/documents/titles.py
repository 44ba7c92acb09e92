"""The name under which a document is shown."""

import re
from pathlib import PurePath

from .document import one_line, tidy

_WORD = re.compile(r"[^\W_]+")
_FILLED_IN_BY_A_PROGRAM = re.compile(
    r"untitled.{0,12}|\(anonymous\)|PowerPoint Presentation|(?:Word )?(?:document|slide|book|presentation) ?\d*"
    r"|Microsoft \w+ - .*|.*\.[a-z]{3,4}|[\W\d_]*|\S*\d\S*",
    re.IGNORECASE,
)


def believable_title(title: str) -> str:
    """The title in a PDF's or Office file's properties, unless it is a code, a file's name or a default."""
    return "" if _FILLED_IN_BY_A_PROGRAM.fullmatch(title) else title


def name_of(file_name: str, *, with_suffix: bool = False) -> str:
    return one_line(tidy(PurePath(file_name).name if with_suffix else PurePath(file_name).stem))


def with_file_name(title: str, file_name: str) -> str:
    name = name_of(file_name)
    return title if _words(name) <= _words(title) else f"{title} ({name})"


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
