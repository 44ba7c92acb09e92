"""Which results the synthesis passed over. A model that has hundreds to retype drops some without a word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from .state import Report

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_ENOUGH_WORDS = 3


def unmentioned(reports: Sequence[Report], answer: str) -> Iterator[Report]:
    """Those that the answer neither names nor shares telling words with: words that no other result has.

    A result that came with an edit is not among them, since the answer lists every edit.
    """
    results = [(report, set(_words(work["result"]))) for report in reports if (work := report["work"])]
    if len(results) < 2:
        return
    said = _words(answer)
    text, vocabulary = f" {' '.join(said)} ", set(said)
    holders = Counter(word for _, words in results for word in words)
    bearers = Counter(name for report, _ in results for name in _names(report))
    for report, words in results:
        if not words or (report["work"] and report["work"]["edit"]):
            continue
        names = (name for name in _names(report) if bearers[name] == 1 and vocabulary.issuperset(name.split()))
        telling = {word for word in words if holders[word] == 1}
        is_echoed = telling and len(telling & vocabulary) >= min(_ENOUGH_WORDS, len(telling))
        if not (is_echoed or any(f" {name} " in text for name in names)):
            yield report


def _names(report: Report) -> set[str]:
    subtask = report["subtask"]
    path = PurePosixPath(subtask["target"])
    short = [path.name, path.stem] if subtask["kind"] == "file" else []
    return {" ".join(_words(name)) for name in [subtask["target"], *short]}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
