"""Turning the lead's outline into work for writers: each finding goes to one section, and each section gets a share."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...evidence.findings import Finding, passages_of
from ...evidence.text.rarity import best_first
from ...runtime.text import one_line
from .journal import Journal
from .lead_reply import PlannedSection
from .state import Section

MOST_SECTIONS = 20


class _Planned(NamedTuple):
    heading: str
    brief: str
    ids: list[int]


def sections_of(planned: Mapping[str, PlannedSection], journal: Journal) -> list[Section]:
    """The user's own headings win. A subagent's finding that the lead left out joins the section most like it."""
    findings, waiting = journal.passages | journal.findings, dict(journal.handed_in)
    sections: list[Section] = []
    for heading, brief, ids in _with_headings(planned, journal.settings.outline):
        # Two sections may need one passage, but a finding is one point, to be made once.
        own = [n for n in dict.fromkeys(ids) if (waiting.pop(n, None) if n in journal.handed_in else n in findings)]
        sections.append(Section(heading=one_line(heading).lstrip("# "), findings=own, brief=brief))
    given = passages_of((number for section in sections for number in section["findings"]), findings)
    topics = [" ".join([s["heading"], *(_about(findings[number]) for number in s["findings"])]) for s in sections]
    for number, finding in waiting.items():
        if not (finding["passages"][1:] and any(passage in given for passage in finding["passages"])):
            sections[best_first(_about(finding), topics)[0]]["findings"].append(number)
    return sections


def portions(sections: Sequence[Section]) -> list[float]:
    """Each section's fraction of the words and the budget. One with no findings still has conclusions to draw."""
    sizes = [len(section["findings"]) + 2 for section in sections]
    return [size / sum(sizes) for size in sizes]


def heading_key(heading: str) -> str:
    """Without the marks and the numbering that models add."""
    return " ".join(re.findall(r"\w+", re.sub(r"^[#*\s]*\d+[.)]\s", "", heading).casefold()))


def _with_headings(planned: Mapping[str, PlannedSection], required: Sequence[str]) -> list[_Planned]:
    merged: dict[str, _Planned] = {}
    for heading, section in planned.items():
        merged.setdefault(heading_key(heading), _Planned(heading, section.brief, [])).ids.extend(section.findings)
    if not required:
        return list(merged.values())[:MOST_SECTIONS]
    # A lead that rewords or translates a heading still keeps the order.
    keys = [heading_key(heading) for heading in required]
    reworded = (section for key, section in merged.items() if key not in keys)
    return [
        (merged.get(key) or next(reworded, _Planned(heading, "", [])))._replace(heading=heading)
        for heading, key in zip(required, keys, strict=True)
    ]


def _about(finding: Finding) -> str:
    return f"{finding['statement']} {finding['passages'][0]['title']}"
