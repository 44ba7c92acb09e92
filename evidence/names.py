"""The terms by which a query may name a document, however the file's name spells them."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from .text.words import index_terms

LONGEST_NAME = 8

_BETWEEN_WORD_AND_NUMBER = re.compile(r"(?<=[^\W\d_]{2})(?=\d)|(?<=\d{3})(?=[^\W\d_])")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


def name_terms(name: str) -> list[str]:
    """The same for "PEP 484", "pep484" and "pep-0484"."""
    return index_terms(_LEADING_ZEROS.sub("", _BETWEEN_WORD_AND_NUMBER.sub(" ", name)))


def naming_terms(query: str) -> set[str]:
    """A file's name often runs words together, so neighbouring words count as one too."""
    words = query.split()
    joined = ("".join(words[start : start + length]) for length in (2, 3) for start in range(len(words) - length + 1))
    return {*name_terms(query), *index_terms(" ".join(filter(str.isalpha, joined)))}


def runs(words: Sequence[str]) -> list[str]:
    """Every run of terms that is short enough to be a name."""
    lengths = range(1, LONGEST_NAME + 1)
    return sorted({" ".join(words[start : start + length]) for start in range(len(words)) for length in lengths})


def names_of_file(path: str) -> set[str]:
    file = PurePosixPath(path)
    return {" ".join(name_terms(name)) for name in (file.stem, file.name, f"{file.parent.name} {file.name}")}


def file_names_in(query: str) -> set[str]:
    """What can only be a name: words with a number, a word with an ending such as ".py", or the whole query.

    Other words are a subject, even where a file happens to be called after it.
    """
    words = name_terms(query)
    numbered = (run for run in runs(words) if " " in run and re.search(r"\d", run))
    with_ending = ("/".join(word.split("/")[-2:]) for word in query.split() if re.search(r"\w\.[^\W\d]", word))
    return {" ".join(words), *numbered, *(" ".join(name_terms(name)) for name in with_ending)} - {""}


def file_name(url: str) -> str:
    return unquote(url.rpartition("/")[2]) if url.startswith("file:") else ""
