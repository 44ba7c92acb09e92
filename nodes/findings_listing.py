"""Findings as a prompt shows them. Whoever writes from findings reads the same passages as the judge."""

from collections import defaultdict
from collections.abc import Mapping

from ..evidence.findings import Finding, passages_of
from ..evidence.passages import Passage, dated_title
from ..llm.prompts import as_data
from .listing import list_passages

_SHORT_TITLE = 40
# Sets a passage apart from a statement, where both are listed.
INDENT = " "


def list_evidence(findings: Mapping[int, Finding], indent: str = "") -> str:
    """Each passage once, after the ids of the findings that point to it."""
    marks: defaultdict[tuple[str, str], str] = defaultdict(str)
    passages: dict[tuple[str, str], Passage] = {}
    for number, finding in findings.items():
        for passage in finding["passages"]:
            key = passage["url"], passage["text"]
            marks[key], passages[key] = f"{marks[key]}[F{number}]", passage
    return list_passages([(indent + marks[key], passage) for key, passage in passages.items()])


def statement_lines(findings: Mapping[int, Finding]) -> list[str]:
    return [
        f"[F{number}] " + as_data(f"{finding['statement']} ({dated_title(finding['passages'][0], _SHORT_TITLE)})")
        for number, finding in findings.items()
    ]


def behind(findings: Mapping[int, Finding], passages: Mapping[int, Finding]) -> dict[int, Finding]:
    """Those of `passages`, which hold one each, that the findings point to."""
    wanted = {(passage["url"], passage["text"]) for passage in passages_of(findings, findings)}
    return {number: one for number, one in passages.items() if (one["passages"][0]["url"], one["quote"]) in wanted}


def list_findings(findings: Mapping[int, Finding], passages: Mapping[int, Finding] | None = None) -> str:
    """The statements, then their passages: under the ids in `passages`, or else under those of the findings."""
    evidence = list_evidence(behind(findings, passages) if passages else findings, INDENT)
    return "\n".join([*statement_lines(findings), evidence])


def shown_text(finding: Finding) -> str:
    """About what a finding adds to a prompt, to rank it and to fit it by."""
    parts = (part for one in finding["passages"] for part in (one["title"], *one.get("headings", ()), one["text"]))
    return " ".join([finding["statement"], *parts])
