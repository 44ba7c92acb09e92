"""The model's part for fanfold: the peers' decisions at the peers' lengths, in the formats that our prompts ask for.

It takes ids only from the prompt. It imports only the standard library, so any copy of the world can load it by path.
"""

import json
import re
from itertools import cycle, islice
from typing import Any

STATEMENT_WORDS = 20
FINDINGS_PER_TOPIC = 8
REPORT_SENTENCES = 60
OPENING_SENTENCES = 2

Json = dict[str, Any]


def reply(body: Json, text: str, job: Json) -> str | Json:
    topics: list[Json] = [topic for batch in job["rounds"] for topic in batch]
    if "<objective>" in text:
        return _research(text, next(topic for topic in topics if topic["objective"] in _tag("objective", text)))
    if "<report>" in text:
        claims = [int(number) for number in re.findall(r"^(\d+)\. ", _tag("report", text), re.MULTILINE)]
        ranges = '"1-3"' in text.rpartition("</report>")[2]
        return _compact({"supported": [f"{claims[0]}-{claims[-1]}"] if ranges else claims})
    if "<section>" in text:
        place = _headings(topics).index(_tag("section", text))
        searches = [search for topic in topics for search in topic["searches"]]
        count = REPORT_SENTENCES // len(searches) - (place < OPENING_SENTENCES)
        return " ".join(_sentences([searches[place]], _finding_ids(_tag("findings", text)), count))
    return _lead(text, job, topics)


def _lead(text: str, job: Json, topics: list[Json]) -> str | Json:
    found = [_finding_ids(part) for part in _tag("findings", text).split("Researched: ")[1:]]
    waiting = topics[len(found) :]
    if batch := next((batch for batch in job["rounds"] if waiting and waiting[0] in batch), None):
        subtasks = [
            {"objective": topic["objective"], "where_to_look": "web", "queries": [topic["searches"][0]["query"]]}
            for topic in batch
        ]
        return {"done": False, "subtasks": subtasks}
    researched = [(topic["searches"], ids) for topic, ids in zip(topics, found, strict=True)]
    if '"sections"' in text:
        # A section for each subject that the question names. A topic's findings alternate between its two.
        parts = (ids[first::2] for ids in found for first in (0, 1))
        sections = dict(zip(_headings(topics), parts, strict=True))
        opening = " ".join(_sentences(*researched[0], OPENING_SENTENCES))
        return f"{_compact({'done': True, 'sections': sections})}\n{opening}"
    count = REPORT_SENTENCES // len(topics)
    return '{"done": true}\n' + "\n\n".join(" ".join(_sentences(*topic, count)) for topic in researched)


def _research(text: str, topic: Json) -> Json:
    """The findings are all different and each has a passage of its own, so that none is merged away for free."""
    results = "".join(re.findall("<results>(.*?)</results>", text, re.DOTALL))
    for search in topic["searches"]:
        if f"search: {search['query']}\n" not in results:
            return {"search": [search["query"]]}
    passages: list[tuple[str, str]] = [
        (name, " ".join(body.split()))
        for name, body in re.findall(r"^\[(P\d+)\](.*(?:\n(?: .*)?$)*)", results, re.MULTILINE)
    ]
    findings: list[str] = []
    searches: list[Json] = topic["searches"]
    for search in islice(cycle(searches), min(FINDINGS_PER_TOPIC, len(passages))):
        wanted = _words(search["claim"])
        best = max(passages, key=lambda passage: len(wanted & _words(passage[1])))
        passages.remove(best)
        parts = re.split(r"(?<=[.!?]) (?=[A-Z])", best[1])
        start = max(range(len(parts)), key=lambda place: len(wanted & _words(parts[place])))
        findings.append(f"{_sentence(' '.join(parts[start:] + parts[:start]))} [{best[0]}]")
    return {"findings": findings}


def _sentences(searches: list[Json], ids: list[int], count: int) -> list[str]:
    """The very sentences that the peers' actors write, citing each finding in turn."""
    pairs = islice(zip(cycle(searches), cycle(ids)), count)
    return [f"{_sentence(search['claim'])} [F{number}]" for search, number in pairs]


def _sentence(text: str) -> str:
    words = " ".join(islice(cycle(text.split()), STATEMENT_WORDS))
    return re.sub(r"(?<=\w\w)\. ", "; ", words).rstrip(".,") + "."


def _headings(topics: list[Json]) -> list[str]:
    """Two searches can be about one subject."""
    titles = [" ".join(search["title"].split()) for topic in topics for search in topic["searches"]]
    return [f"{title}, part {n + 1}" if title in titles[:n] else title for n, title in enumerate(titles)]


def _compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _finding_ids(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"^\[F(\d+)\]", text, re.MULTILINE)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
