"""What every system's actor has in common: the job, and how much is written."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import TypedDict

STATEMENT_WORDS = 20
FINDINGS_PER_TOPIC = 8
REPORT_SENTENCES = 60


class Search(TypedDict):
    query: str
    page: int
    claim: str
    title: str
    url: str


class Topic(TypedDict):
    objective: str
    searches: list[Search]


class Job(TypedDict):
    question: str
    rounds: list[list[Topic]]


def topics(job: Job) -> list[Topic]:
    return [topic for batch in job["rounds"] for topic in batch]


def all_searches(job: Job) -> list[Search]:
    return [search for topic in topics(job) for search in topic["searches"]]


def own_topic(text: str, job: Job) -> Topic:
    return next(topic for topic in topics(job) if topic["objective"] in text)


def sentence(text: str) -> str:
    return " ".join(islice(cycle(text.split()), STATEMENT_WORDS)).rstrip(".,") + "."


def statements(searches: Sequence[Search], count: int) -> Iterator[tuple[str, Search]]:
    """Sentences of a fixed length, made from the searches' claims in turn."""
    return ((sentence(search["claim"]), search) for search in islice(cycle(searches), count))
