"""What an edit does to a file beyond what it was meant to: lines lost, and syntax broken."""

import ast
import json
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from .text import BOM, hunks, lines

# A text that keeps more than this share of its length has been reworded, reflowed or translated.
_LEAST_SHARE_KEPT = 2 / 3
_SHORTEST_STRETCH = 3
_LINE_WIDTH = 80
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")

# Python would print its remarks on the user's code among our progress.
_EDITED = "fanfold-edit"
warnings.filterwarnings("ignore", module=_EDITED)
_PYTHON: list[Callable[[str], object]] = [
    lambda text: ast.parse(text, _EDITED),
    # Finds what the grammar allows, such as a `return` that has slipped out of its function. It runs nothing.
    lambda text: compile(text, _EDITED, "exec", dont_inherit=True),
]
_PARSERS: dict[str, Sequence[Callable[[str], object]]] = {
    ".py": _PYTHON,
    ".pyi": _PYTHON,
    ".pyw": _PYTHON,
    ".json": [json.loads],
    ".ipynb": [json.loads],
    ".toml": [tomllib.loads],
}


def broken_syntax(path: str, before: str, after: str) -> str | None:
    """What is wrong with `after`, if the file is of a kind that can be parsed and `before` could be."""
    for parse in _PARSERS.get(PurePosixPath(path).suffix.lower(), ()):
        if (problem := _problem(parse, after)) and not _problem(parse, before):
            return problem
    return None


def size_in_lines(text: str) -> int:
    """Without blank lines, and with a paragraph on one line counted as if it were wrapped."""
    return sum(1 + len(line) // _LINE_WIDTH for line in map(str.strip, lines(text)) if line)


def lines_lost(before: str, after: str) -> int:
    """How much is gone with nothing like its length in its place. What is added elsewhere makes up for none of it."""
    old, new = ([f"{line.strip()}\n" for line in lines(text)] for text in (before, after))
    rarer_lines, rarer_words = Counter(old) - Counter(new), _words(before) - _words(after)

    def is_gone(line: str) -> bool:
        """Not if the new text has it, or each of its words, as often as the old: then it was moved or wrapped anew."""
        words = _WORD.findall(line)
        return line in rarer_lines and (not words or any(word in rarer_words for word in words))

    lost, words_left = 0, set(_WORD.findall(after))
    for hunk in hunks("".join(old), "".join(new)):
        removed = "".join(filter(is_gone, old[hunk.start : hunk.end]))
        shrunk = _shrunk_by(removed, replacement := "".join(hunk.lines))
        # A line or two made shorter is a rewording, unless fewer lines take their place.
        is_fewer = len(removed.strip().splitlines()) > len(replacement.strip().splitlines())
        untraced = _untraced(old[hunk.start : hunk.end], replacement, words_left)
        lost += max(shrunk if shrunk >= _SHORTEST_STRETCH or is_fewer else 0, untraced)
    return max(lost, whole if (whole := _shrunk_by(before, after)) >= _SHORTEST_STRETCH else 0)


def _untraced(old: Sequence[str], replacement: str, words_left: set[str]) -> int:
    """Lines dropped among many that were altered, such as rows. Each is known by the words that no other has."""
    words = [set(_WORD.findall(line)) for line in old]
    holders = Counter(word for own in words for word in own)
    marks = [mark for own in words if (mark := {word for word in own if holders[word] == 1})]
    gone = sum(mark.isdisjoint(words_left) for mark in marks)
    fewer = size_in_lines("".join(old)) - size_in_lines(replacement)
    # Where most cannot be traced, the text was reworded or translated.
    return max(min(gone, fewer), 0) if 2 * gone < len(marks) else 0


def lines_gone(before: str, after: str) -> list[str]:
    """The lines that stand less often in `after`, whatever their indentation."""
    old, new = (Counter(line.strip() for line in lines(text) if line.strip()) for text in (before, after))
    return list(old - new)


def sentences_gone(before: str, after: str) -> list[str]:
    """Those cut out of text that is otherwise kept, which leaves its lines in place and not much shorter."""
    old, gone = lines(before), list[str]()
    rarer_anywhere = _words(before) - _words(after)
    for hunk in hunks(before, after):
        was, now = "".join(old[hunk.start : hunk.end]), "".join(hunk.lines)
        rarer = (_words(was) - _words(now)).keys() & rarer_anywhere.keys()
        had, left = _sentences(was), _sentences(now)
        cut = [one for one in had if _share_among(rarer, _WORD.findall(one)) > _LEAST_SHARE_KEPT]
        # Where most sentences have new words, the text was reworded or translated.
        if len(left) < len(had) and 2 * len(cut) <= len(had):
            gone += cut
    return gone


def is_much_shorter(source: str, copy: str) -> bool:
    return _shrunk_by(source, copy) >= _SHORTEST_STRETCH


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text))


def _sentences(text: str) -> list[str]:
    return [one for one in _SENTENCE_END.split(text) if one.strip()]


def _share_among(wanted: set[str], words: Sequence[str]) -> float:
    return sum(word in wanted for word in words) / max(len(words), 1)


def _shrunk_by(before: str, after: str) -> int:
    old, new = "".join(before.split()), "".join(after.split())
    if not old:
        return 0
    # Chinese takes fewer characters than English, and English fewer bytes than Russian.
    kept = max(len(new) / len(old), len(new.encode()) / len(old.encode()))
    return 0 if kept >= _LEAST_SHARE_KEPT else round(size_in_lines(before) * (1 - kept))


def _problem(parse: Callable[[str], object], text: str) -> str | None:
    try:
        parse(text.removeprefix(BOM))
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error) or "it is nested too deeply"
    return None
