"""The three labelled sets of the support benchmarks, in one shape."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Example(NamedTuple):
    claim: str
    source: str
    supported: bool
    group: str
    """Examples of one group never fall on both sides of a cross-validation split."""


def load_sets(data: Path) -> dict[str, list[Example]]:
    return {
        "WiCE": list(_wice(data / "wice")),
        "factcheck": list(_factcheck(data / "factcheck")),
        "ExpertQA": list(_expertqa(data / "expertqa")),
    }


def _rows(folder: Path, pattern: str = "*.jsonl") -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob(pattern)):
        with path.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def _wice(folder: Path) -> Iterator[Example]:
    for row in _rows(folder):
        yield Example(row["claim"], "\n".join(row["evidence"]), row["label"] == "supported", row["meta"]["claim_title"])


def _factcheck(folder: Path) -> Iterator[Example]:
    for row in _rows(folder, "subtask3*.jsonl"):
        yield Example(row["claim"], row["evidence"], row["stance"] == "completely-support", row["claim"])


def _expertqa(folder: Path) -> Iterator[Example]:
    """Only judged claims whose evidence has text; the others cite a bare URL."""
    for row in _rows(folder):
        for answer in row["answers"].values():
            for claim in answer["claims"]:
                source = "\n\n".join(item.partition("\n\n")[2] for item in claim["evidence"]).strip()
                if source and claim["support"] in ("Complete", "Partial", "Incomplete"):
                    yield Example(claim["claim_string"], source, claim["support"] == "Complete", row["question"])
