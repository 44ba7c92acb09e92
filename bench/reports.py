"""Measure the Markdown reader on model-written reports: parsing, citations resolved, round trip and scaling.

    python bench/reports.py DATA

DATA/reports holds JSON lines with an `article` field, from `tests/expt_results/` of langchain-ai/open_deep_research.
If DATA/factcheck holds subtask 1 of yuxiaw/Factcheck-GPT, the `factual` flag is measured against its labels too.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from markdown_it import MarkdownIt

from fanfold.evidence.markdown import (
    CitedClaim,
    find_marks,
    read_citations,
    split_claims,
    strip_links,
    without_reference_list,
)

# The expected answers come from these few patterns, which share no code with the reader under test.
HEADING = re.compile(r"^#.*", re.MULTILINE)
ENTRY = re.compile(r"^(?:\[(\d+)\]|(\d+)\.) ", re.MULTILINE)
MARKER = re.compile(r"[\[【](\d{1,3}(?:[-,] ?\d{1,3})*)[\]】](?!\]?\(http)")
PROBE = " [F99999]"
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_rows(paths: Iterable[Path]) -> list[dict[str, str]]:
    return [json.loads(line) for path in sorted(paths) for line in path.read_bytes().splitlines()]


def listed_sources(report: str) -> tuple[int, dict[int, str]]:
    """Where the last section starts, and the text of each numbered entry in it that has a URL."""
    start = max((heading.start() for heading in HEADING.finditer(report)), default=len(report))
    openings = list(ENTRY.finditer(report, start))
    ends = [*(opening.start() for opening in openings[1:]), len(report)]
    entries = {int(m[1] or m[2]): report[m.end() : end] for m, end in zip(openings, ends, strict=False)}
    return start, {number: entry for number, entry in entries.items() if "http" in entry}


def numbers_in(marker: str) -> list[int]:
    bounds = [[int(number) for number in part.split("-")] for part in marker.split(",")]
    return [number for bound in bounds for number in range(bound[0], bound[-1] + 1)]


def is_whole_url_of(url: str, entry: str) -> bool:
    return re.search(rf"{re.escape(url)}[).,>]*(?:\s|$|[\]（，；])", entry) is not None


def urls_for(offset: int, line: str, claims: list[CitedClaim], report: str) -> list[str]:
    """The URLs of the claim that holds a marker; for a line of markers alone, those inherited in its section."""
    if MARKER.sub("", line).strip():
        return [url for claim in claims if claim.start <= offset < claim.end for url in claim.urls]
    section = report.rfind("\n#", 0, offset)
    return [url for claim in claims if claim.inherited and section < claim.start < offset for url in claim.urls]


def count_markers(report: str) -> Counter[str]:
    body_end, sources = listed_sources(report)
    claims = read_citations(report)
    counts: Counter[str] = Counter()
    for marker in MARKER.finditer(report, 0, body_end):
        line = report[report.rfind("\n", 0, marker.start()) + 1 : report.find("\n", marker.end())]
        if ENTRY.match(line) and line.startswith(marker[0]) and "http" in line:
            continue  # An entry of a section's own reference list.
        urls = urls_for(marker.start(), line, claims, report)
        for number in numbers_in(marker[1]):
            if number not in sources:
                counts["unlisted"] += 1
            elif not urls:
                counts["outside"] += 1
            else:
                counts["resolved" if any(is_whole_url_of(url, sources[number]) for url in urls) else "wrong"] += 1
    return counts


def round_trips(report: str) -> bool:
    """A mark put after every claim is found again, and changes nothing else in the text or in how it renders."""
    ends = [claim.end for claim in split_claims(report)]
    marked = PROBE.join(report[start:end] for start, end in zip([0, *ends], [*ends, len(report)], strict=True))
    probes = [mark for mark in find_marks(marked) if marked[mark.start - 1 : mark.end] == PROBE]
    return (
        len(probes) == len(ends)
        and marked.replace(PROBE, "") == report
        and RENDERER.render(marked).replace(PROBE, "") == RENDERER.render(report)
    )


def cpu_seconds(function: Callable[[str], object], text: str) -> float:
    def once() -> float:
        start = time.process_time()
        function(text)
        return time.process_time() - start

    return min(once() for _ in range(3))


def print_reading(reports: list[str]) -> None:
    total = len(reports)
    claims = [split_claims(report) for report in reports]
    print(f"parsed into claims: {sum(map(bool, claims))} of {total} reports, {sum(map(len, claims))} spans")
    counts = sum(map(count_markers, reports), Counter[str]())
    listed = counts.total() - counts["unlisted"]
    print(
        f"markers resolved to their listed source: {counts['resolved']} of {listed} ({counts['resolved'] / listed:.2%})"
        f"; {counts['outside']} reach no claim, {counts['wrong']} wrong or missed, {counts['unlisted']} not listed"
    )
    print(f"round trip with a mark after every claim: {sum(map(round_trips, reports))} of {total}")
    unchanged = sum(strip_links(report, lambda _: True)[0] == report for report in reports)
    print(f"unchanged by strip_links when every link is kept: {unchanged} of {total}")
    bodies = [
        (report[: listed_sources(report)[0]].rstrip("\n -"), without_reference_list(report)) for report in reports
    ]
    dropped = sum(rest.startswith(body) and "http" not in rest[len(body) :] for body, rest in bodies)
    print(f"reference list dropped and the body kept: {dropped} of {total}")


def print_scaling(reports: list[str]) -> None:
    sample = "\n\n".join(reports[:: max(len(reports) // 4, 1)])
    functions: dict[str, Callable[[str], object]] = {
        "read_citations": read_citations,
        "strip_links": lambda text: strip_links(text, lambda _: False),
    }
    for name, function in functions.items():
        once, tenfold = (cpu_seconds(function, "\n\n".join([sample] * times)) for times in (1, 10))
        print(f"{name}: {once * 1000:.0f} ms for {len(sample)} characters, {tenfold / once:.1f}x that for ten times")


def print_factual(rows: list[dict[str, str]]) -> None:
    for label in sorted({row["checkworthy"] for row in rows}):
        sentences = [row["sentence"] for row in rows if row["checkworthy"] == label]
        factual = sum(any(claim.factual for claim in split_claims(sentence)) for sentence in sentences)
        print(f"checkworthy={label}: {factual} of {len(sentences)} taken as factual")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data: Path = parser.parse_args().data
    reports = [row["article"] for row in read_rows(data.glob("reports/*.jsonl"))]
    if not reports:
        parser.error(f"no reports in {data / 'reports'}")
    print_reading(reports)
    print_scaling(reports)
    print_factual(read_rows(data.glob("factcheck/subtask1*.jsonl")))


if __name__ == "__main__":
    main()
