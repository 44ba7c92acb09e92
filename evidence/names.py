"""The terms by which a query may name a document, however the file's name spells them."""

import re
from urllib.parse import unquote

from .text.words import index_terms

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


def file_name(url: str) -> str:
    return unquote(url.rpartition("/")[2]) if url.startswith("file:") else ""
