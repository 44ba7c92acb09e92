"""The guards against wasted research. Where they cannot tell, they let a task run: refusing it would lose work."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ....evidence.text.function_words import FUNCTION_WORDS, word_set
from ....evidence.text.words import stem
from .tasks import UNFINISHED, Task

_UNSPACED = "\u30a0-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\s!\"$%&'()*,./:;<=>?@\[\\\]^_`{|}~\-¡¿«»\u2010-\u2027\u3000-\u9fff]+")
_HIRAGANA_WORD = re.compile("[\u3041-\u309f]{2,}")
# These are function words to a search, but each of them changes what is asked.
_TELLING = word_set(
    """not no non never without except only before after since until during under over above below more most less
    against between within out up down off from when where why who how"""
)
_FUNCTION_WORDS = word_set(" ".join(word for words in FUNCTION_WORDS.values() for word in words)) - _TELLING
# Ways of asking, which one wording of a question swaps for another.
_WORDING = word_set(
    """research find search look investigate explore tell give show list describe explain summarize summarise please
    information details facts overview summary latest recent current main key total effect effects impact impacts"""
)
_WORDING_PHRASES = re.compile(
    r"(?i:\b(?:find out|look up)\b)"
    "|请问|请|调查|研究|查一下|查询|一下|关于|有关|是多少|多少|是什么|什么|情况|信息|资料|总数|数量|最新|最近|目前|[的了是有吗呢]"
    "|について|に関して|に関する|調べて|教えて|調査して|ください|下さい|ですか|ますか|どのくらい|どれくらい|いくつ|何人|何"
)


class Duplicate(Exception):
    def __init__(self, earlier: Task, *, exact: bool) -> None:
        super().__init__(f"Not started: it {'repeats' if exact else 'nearly repeats'} an earlier task.")
        self.earlier, self.exact = earlier, exact


class _Reading(NamedTuple):
    """`subject` has what the question is about, apart from how it is put."""

    words: frozenset[str]
    subject: frozenset[str]
    order: Sequence[str]


def check_duplicates(question: str, tasks: Sequence[Task], threshold: float, *, insist: bool) -> None:
    """A task that failed or was cancelled never stands in the way, and insisting overrides all but a running twin."""
    standing = [task for task in reversed(tasks) if task["status"] not in ("failed", "cancelled")]
    for task in standing:
        if is_same(question, task["question"]) and (task["status"] in UNFINISHED or not insist):
            raise Duplicate(task, exact=True)
    for task in () if insist else standing:
        if nearly_repeats(question, task["question"], threshold):
            raise Duplicate(task, exact=False)


def is_same(one: str, other: str) -> bool:
    return _plain(one).casefold() == _plain(other).casefold()


def overlap(one: str, other: str) -> float:
    """The Jaccard index of their content words; in Chinese and Japanese, of their pairs of characters."""
    ours, theirs = _read(one).words, _read(other).words
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 0


def nearly_repeats(question: str, earlier: str, threshold: float) -> bool:
    """Code cannot tell a synonym from "imports" for "exports", so a repeat has every word of the subject."""
    new, old = _read(question), _read(earlier)
    same_subject = new.subject == old.subject and not _turned_round(new.order, old.order)
    return same_subject and overlap(question, earlier) >= threshold


def topic_for(label: str, tasks: Sequence[Task]) -> str:
    """The topic that `label` means, if the conversation has it already."""
    known = (task["topic"] for task in reversed(tasks))
    return next((topic for topic in known if is_same(label, topic) or overlap(label, topic) >= 0.5), label)


def may_start(tasks: Sequence[Task], parallel: int) -> list[Task]:
    """The waiting tasks whose turn it is. One topic is finished before the next starts."""
    under_way = [task for task in tasks if task["status"] in ("queued", "running")]
    waiting = [task for task in tasks if task["status"] == "waiting"]
    if not waiting:
        return []
    topic = _current_topic(tasks, under_way, waiting)
    return [task for task in waiting if task["topic"] == topic][: max(parallel - len(under_way), 0)]


def _current_topic(tasks: Sequence[Task], under_way: Sequence[Task], waiting: Sequence[Task]) -> str:
    open_topics = {task["topic"] for task in under_way or waiting}
    return next(task["topic"] for task in tasks if task["topic"] in open_topics)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()).rstrip(" .?!。")


def _read(question: str) -> _Reading:
    text = _WORDING_PHRASES.sub(" ", _plain(question))
    words, subject, order = set[str](), set[str](), list[str]()
    for word in _WORD.findall(text):
        lower = word.lower()
        order.append(term := lower.replace(",", "") if any(map(str.isdigit, word)) else stem(word) or lower)
        if (word.isupper() and len(word) > 1) or lower not in _FUNCTION_WORDS:
            words.add(term)
            if lower not in _WORDING:
                subject.add(term)
    # In these scripts one character can change a name, so every character that is not wording counts.
    runs = [*re.findall(f"[{_UNSPACED}]+", text), *_HIRAGANA_WORD.findall(text)]
    words |= {run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))}
    return _Reading(frozenset(words), frozenset(subject.union(*runs)), [*order, *"".join(runs)])


def _turned_round(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two words have changed sides of a third: "Paris to Rome" is not "Rome to Paris"."""
    places = {word: place for place, word in enumerate(dict.fromkeys(other))}
    moved = [places[word] for word in dict.fromkeys(one) if word in places]
    latest_before, earliest_after = accumulate(moved, max), reversed([*accumulate(reversed(moved), min)])
    return any(high > place > low for high, place, low in zip(latest_before, moved, earliest_after, strict=True))
