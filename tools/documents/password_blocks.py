"""Finds the passwords that stand near their label, where nothing tells which word the label names."""

import re
from bisect import bisect
from collections.abc import Iterator

from .passwords import Span, has_label, is_key

_LONGEST_HEADER, _REACH = 100, 3000
# A heading, or the line of names over a table that has lost its columns, as one of wrapped cells does in a PDF.
_HEADER = re.compile(r"#+ .*|(?:[^\W\d_a-z][\w-]*+(?: [a-z()]++){0,2}[ /:]*+){1,10}")
_END_OF_A_SECTION = re.compile(r"\n#|```")
_END_OF_A_SENTENCE = re.compile(r"[.?!]\s|[。|\f]|\n\s*+[\n#*-]")
_WORD = re.compile(r"(?<![!-~])[(`'\"]?([\w!@#$%^&*+?-]{8,40})[)`'\".,;]{0,2}(?![!-~])", re.ASCII)
# An order's number, a checksum, an identifier.
_CODE = re.compile(r"[A-Z\d]+|[a-f\d]+|.*[-_].*")
# Words round one number may name something: Office365, argon2id.
_NAME = re.compile(r"[A-Za-z]*\d*[A-Za-z]*")


def values_near(labels: list[re.Match[str]], found: set[Span], text: str) -> Iterator[Span]:
    """Words that look made up: under a header with a label, or in the sentence of one that has no value in `found`."""
    starts, read_to = sorted(start for start, _ in found), 0
    for label in sorted((label for label in labels if has_label(label[0])), key=re.Match[str].start):
        if label.start() < read_to:
            continue
        before = text[max(label.start() - _LONGEST_HEADER, 0) : label.start()].rpartition("\n")[2]
        line = before + text[label.start() : label.end() + _LONGEST_HEADER].partition("\n")[0].rstrip()
        is_header = len(line) < _LONGEST_HEADER and not text[label.start()].islower() and _HEADER.fullmatch(line)
        end = (_END_OF_A_SECTION if is_header else _END_OF_A_SENTENCE).search(text, label.end(), label.end() + _REACH)
        read_to = end.start() + 1 if end else label.end() + _REACH
        if bisect(starts, label.start()) < bisect(
            starts, label.end() + len(line) - len(before) if is_header else read_to
        ):
            read_to = label.end()
            continue
        words = [word for word in _WORD.finditer(text, label.end(), read_to) if _may_be_one(word[1])]
        # One that can be no name shows that the others are none either.
        if not all(_NAME.fullmatch(word[1]) for word in words):
            yield from (word.span(1) for word in words)


def _may_be_one(word: str) -> bool:
    return is_key(word) and not (_CODE.fullmatch(word) or has_label(word))
