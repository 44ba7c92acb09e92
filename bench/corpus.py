"""The race's web: the pages of WiCE, the jobs drawn from its claims, and its labels as the measure of evidence."""

import json
import random
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import bm25s
from script import Job, Search, Topic, all_searches


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class Corpus:
    def __init__(self, data: Path) -> None:
        """`data` is a folder that holds wice/claim_dev.jsonl, or a file in that format."""
        file = data / "wice" / "claim_dev.jsonl" if data.is_dir() else data
        self.rows: list[dict[str, Any]] = [json.loads(line) for line in file.read_bytes().splitlines()]
        self.usable = [
            page for page, row in enumerate(self.rows) if row["label"] == "supported" and row["supporting_sentences"][0]
        ]
        self._index: Any = bm25s.BM25()
        self._index.index([words(" ".join(row["evidence"])) for row in self.rows], show_progress=False)

    def lines(self, page: int) -> list[str]:
        return self.rows[page]["evidence"]

    def title(self, page: int) -> str:
        return self.lines(page)[0].removeprefix("(meta data) TITLE: ")[:120]

    def job(self, seed: int, address: str, rounds: Sequence[int] = (3, 2)) -> Job:
        """Each of `rounds` is a number of topics, and each topic takes two searches."""
        draw = random.Random(seed)
        searches = [self.search_for(page, draw, address) for page in draw.sample(self.usable, 2 * sum(rounds))]
        topics = (
            Topic(objective=f"Find out: {a['query']}; then follow up on {b['title']}.", searches=[a, b])
            for a, b in zip(searches[::2], searches[1::2], strict=True)
        )
        titles = ", ".join(search["title"] for search in searches)
        return Job(question=f"Write a briefing on {titles}.", rounds=[list(islice(topics, count)) for count in rounds])

    def search_for(self, page: int, draw: random.Random, address: str) -> Search:
        """A query holds half of its claim's words and none of its figures."""
        claim, title = self.rows[page]["claim"], self.rows[page]["meta"]["claim_title"]
        terms = [word for word in words(claim) if len(word) > 3 and not any(map(str.isdigit, word))]
        kept = sorted(draw.sample(range(len(terms)), (len(terms) + 1) // 2))
        query = " ".join(dict.fromkeys(words(title) + [terms[place] for place in kept]))
        return Search(query=query, page=page, claim=claim, title=title, url=f"{address}{page}")

    def search(self, job: Job, query: str, count: int) -> list[int]:
        """The page that a job's search is after is always among its results."""
        ranked: list[int] = self._index.retrieve([words(query) or ["a"]], k=count, show_progress=False)[0][0].tolist()
        for search in all_searches(job):
            if search["query"] in query and search["page"] not in ranked:
                ranked[-1] = search["page"]
        return ranked

    def evidence_seen(self, job: Job, prompts: str) -> float:
        """The share of the searches with a whole set of supporting sentences in the prompts."""
        read = "".join(words(prompts.replace("\\n", " ")))
        rows = [self.rows[search["page"]] for search in all_searches(job)]
        return sum(
            any(all("".join(words(row["evidence"][n])) in read for n in group) for group in row["supporting_sentences"])
            for row in rows
        ) / len(rows)
