"""The guards against wasted research. Where they cannot tell, they let a task run: refusing it would lose work."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ....evidence.text.function_words import FUNCTION_WORDS, word_set
from ....evidence.text.words import stem
from .tasks import UNFINISHED, Task

_UNSPACED = "\u30a0-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\s!\"$%&'()*,./:;<=>?@\[\\\]^_`{|}~\-¡¿«»\u2010-\u2027\u3000-\u9fff]+")
_HIRAGANA_WORD = re.compile("[\u3041-\u309f]{2,}")
_NEGATIONS = word_set("not no non never without except before after under over")
_FUNCTION_WORDS = word_set(" ".join(word for words in FUNCTION_WORDS.values() for word in words)) - _NEGATIONS
_ARTICLES = word_set("a an the")
# What follows one of these is what a question is about: a name in all but its capital.
_BEFORE_A_SUBJECT = word_set("from to of in on at for by with about among and or vs versus de en du von di")
# Ways of asking, which one wording of a question swaps for another.
_WORDING = frozenset(
    map(
        stem,
        word_set(
            """research find search look investigate explore tell give show list describe explain summarize summarise
            please information detail fact overview summary latest recent current new best top main key major total
            number size effect impact development advance progress news"""
        ),
    )
)
_UNSPACED_WORDING = re.compile(
    "请问|请|调查|研究|查一下|查询|一下|关于|有关|是多少|多少|是什么|什么|情况|信息|资料|总数|数量|最新|最近|目前|[的了是有吗呢]"
    "|について|に関して|に関する|調べて|教えて|調査して|ください|下さい|ですか|ますか|どのくらい|どれくらい|いくつ|何人|何"
)


class Duplicate(Exception):
    def __init__(self, earlier: Task, *, exact: bool) -> None:
        super().__init__(f"Not started: it {'repeats' if exact else 'nearly repeats'} an earlier task.")
        self.earlier, self.exact = earlier, exact


class _Reading(NamedTuple):
    """One of `names` that an earlier question lacks makes a new task, and so does any change in `particulars`."""

    words: frozenset[str]
    names: frozenset[str]
    particulars: frozenset[str]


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
    new, old = _read(question), _read(earlier)
    same_subject = new.names <= old.words and new.particulars == old.particulars
    return same_subject and not _turned_round(question, earlier) and overlap(question, earlier) >= threshold


def topic_for(label: str, tasks: Sequence[Task]) -> str:
    """The topic that `label` means, if the conversation has it already."""
    known = (task["topic"] for task in reversed(tasks))
    return next((topic for topic in known if is_same(label, topic) or nearly_repeats(label, topic, 0.5)), label)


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
    text = _UNSPACED_WORDING.sub(" ", _plain(question))
    words, names, particulars = set[str](), set[str](), set[str]()
    previous = None
    for word in _WORD.findall(text):
        lower = word.lower()
        is_acronym = word.isupper() and len(word) > 1
        if is_acronym or lower not in _FUNCTION_WORDS:
            words.add(term := stem(word) or lower)
            has_no_case = word.lower() == word.upper()
            if any(map(str.isdigit, word)) or lower in _NEGATIONS:
                particulars.add(lower.replace(",", ""))
            elif term not in _WORDING and (has_no_case or word != lower or previous in (None, *_BEFORE_A_SUBJECT)):
                names.add(term)
        previous = previous if lower in _ARTICLES else lower
    # These scripts mark no names, and one character can change one, so every character that is not wording counts.
    runs = [*re.findall(f"[{_UNSPACED}]+", text), *_HIRAGANA_WORD.findall(text)]
    words |= {run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))}
    return _Reading(frozenset(words), frozenset(names), frozenset(particulars.union(*runs)))


def _turned_round(one: str, other: str) -> bool:
    """From Paris to Rome is not from Rome to Paris."""
    ours, theirs = (
        dict(pair[::-1] for pair in re.findall(r"\b(from|to) (\w+)", text.lower())) for text in (one, other)
    )
    return any(theirs.get(place, direction) != direction for place, direction in ours.items())
