"""Turning the lead's outline into work for writers: each finding goes to one section, and each section gets a share."""

import re
from collections.abc import Mapping, Sequence

from ...evidence.findings import Finding
from ...evidence.text.rarity import best_first
from ...runtime.text import one_line
from .state import Section

MOST_SECTIONS = 20


def sections_of(
    planned: Mapping[str, Sequence[int]], required: Sequence[str], findings: Mapping[int, Finding]
) -> list[Section]:
    """The user's `required` headings win. A finding that the lead left out joins the section most like it."""
    waiting = dict(findings)
    sections: list[Section] = []
    for heading, ids in _with_headings(planned, required):
        own = [number for number in ids if waiting.pop(number, None)]
        sections.append(Section(heading=one_line(heading).lstrip("# "), findings=own))
    topics = [" ".join([s["heading"], *(_about(findings[number]) for number in s["findings"])]) for s in sections]
    for number, finding in waiting.items():
        sections[best_first(_about(finding), topics)[0]]["findings"].append(number)
    return sections


def portions(sections: Sequence[Section]) -> list[float]:
    """Each section's fraction of the words and the budget. One with no findings still has conclusions to draw."""
    sizes = [len(section["findings"]) + 2 for section in sections]
    return [size / sum(sizes) for size in sizes]


def heading_key(heading: str) -> str:
    """Without the marks and the numbering that models add."""
    return " ".join(re.findall(r"\w+", re.sub(r"^[#*\s]*\d+[.)]\s", "", heading).casefold()))


def _with_headings(planned: Mapping[str, Sequence[int]], required: Sequence[str]) -> list[tuple[str, list[int]]]:
    merged: dict[str, tuple[str, list[int]]] = {}
    for heading, ids in planned.items():
        merged.setdefault(heading_key(heading), (heading, []))[1].extend(ids)
    if not required:
        return list(merged.values())[:MOST_SECTIONS]
    # A lead that rewords or translates a heading still keeps the order.
    keys = [heading_key(heading) for heading in required]
    reworded = (section for key, section in merged.items() if key not in keys)
    return [
        (heading, (merged.get(key) or next(reworded, (heading, list[int]())))[1])
        for heading, key in zip(required, keys, strict=True)
    ]


def _about(finding: Finding) -> str:
    return f"{finding['statement']} {finding['passages'][0]['title']}"
