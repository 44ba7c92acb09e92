"""The graph's output. Status, gaps and stop reasons are put in by code; no prompt is trusted to keep them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ...evidence.citing import CitedSource, reference_list
from ...evidence.markdown import escape_text
from ...evidence.passages import locator
from ...evidence.text.language import language_of
from ...runtime.text import one_line, paragraphs
from ...runtime.usage import summarize
from ..citation.pipeline import Checked
from ..phrases import as_notice, say, section
from ..steps import Note, TimedStep
from ..table.typed_answer import Typed
from .journal import Journal, failed, notes_of, same_work
from .state import DraftEntry, Entry, ReportedFinding, Status, SubagentEntry

_MOST_UNREADABLE_NAMED = 20
_FEWEST_ON_ONE_LINE = 3
_COUNT = re.compile(r": \d+$")
# The lead saw these, and only it knows whether a later round settled them, so its report speaks for them.
_FOR_THE_LEAD = ("missing", "nothing_found", "tool_cap")


def assemble(
    journal: Journal, last: DraftEntry, checked: Checked, typed: Typed | None, unread: Sequence[str]
) -> dict[str, Any]:
    """`unread` is what is missing from the files that the findings rest on."""
    stops = [*_stops(journal, last), *(typed.stops if typed else ())]
    status: Status = "no_evidence" if not journal.findings else "incomplete" if stops or checked.failure else "complete"
    language = language_of(journal.settings.language, journal.run["question"], checked.draft.text)
    warnings, gaps = (
        [*stops, *checked.notices],
        [*_gaps(journal, unread), *checked.remarks, *(typed.remarks if typed else ())],
    )
    cited = checked.cited(as_notice(warnings, language, _headline(status, stops)), language)
    gaps += _undated(journal, cited.sources)
    printed = dict.fromkeys(say(gap, language) for gap in gaps if not (last["text"] and gap["kind"] in _FOR_THE_LEAD))
    gaps += _unread(journal.run.get("illustrations", []))

    sections = [
        cited.text.rstrip(),
        section("gaps", "\n".join(f"- {escape_text(gap)}" for gap in printed), language),
        section("sources", reference_list(cited.sources), language),
    ]
    return {
        "report": paragraphs(*sections) + "\n",
        "status": status,
        "language": language,
        "claims": cited.claims,
        "findings": _findings(journal),
        "sources": cited.sources,
        "gaps": list(dict.fromkeys(say(note, language) for note in (*warnings, *gaps))),
        "usage": summarize(journal.charges),
        "timeline": _timeline(journal),
        "run_id": journal.run["run_id"],
        **({"answer": typed.answer, "cells": typed.cells} if typed else {}),
    }


def _headline(status: Status, stops: Sequence[Note]) -> str | None:
    if status == "complete":
        return None
    # After a rejection nothing was looked for, so "no evidence was found" would mislead.
    return "incomplete" if Note(kind="rejected") in stops else status


def _stops(journal: Journal, last: DraftEntry) -> list[Note]:
    stops = list(last["stops"])
    if not stops and any(map(failed, _not_made_good(journal))):
        stops.append(Note(kind="some_failed"))
    if journal.findings and not last["text"] and not any(stop["kind"] == "no_model" for stop in stops):
        stops.append(Note(kind="raw_findings"))
    return stops


def _not_made_good(journal: Journal) -> list[SubagentEntry]:
    """Subagents, apart from those that failed at something that a later one finished."""
    return [
        entry
        for entry in journal.subagents
        if not (failed(entry) and same_work(entry["subtask"]["objective"]) in journal.finished)
    ]


def _gaps(journal: Journal, unread: Sequence[str]) -> list[Note]:
    gaps: list[Note] = [
        {**note, "subject": f"“{one_line(entry['subtask']['objective'])}”"}
        for entry in _not_made_good(journal)
        for note in notes_of(entry)
    ]
    gaps += [Note(kind="over_cap", subject=objective) for objective in journal.never_run]
    illustrations = set(journal.run.get("illustrations", []))
    problems = dict.fromkeys([*unread, *journal.run["unreadable"]])
    return gaps + _unread([problem for problem in problems if problem not in illustrations])


def _undated(journal: Journal, cited: Sequence[CitedSource]) -> list[Note]:
    """A date range cannot keep out a source that has no date."""
    if not (journal.settings.since or journal.settings.until):
        return []
    passages = (passage for finding in journal.findings.values() for passage in finding["passages"])
    dated = {url for passage in passages if "published" in passage for url in (passage["url"], locator(passage))}
    numbers = [str(number) for number, source in enumerate(cited, 1) if source["url"] not in dated]
    return [Note(kind="undated", detail=", ".join(numbers))] if numbers else []


def _unread(problems: Sequence[str]) -> list[Note]:
    """Files that share a cause share a line, or the list would be longer than many an answer."""
    by_cause: defaultdict[str, list[str]] = defaultdict(list)
    for problem in problems[:_MOST_UNREADABLE_NAMED]:
        by_cause[_COUNT.sub("", problem.partition(": ")[2]) or problem].append(problem)
    lines: list[str] = []
    for cause, alike in by_cause.items():
        names = ", ".join(problem.partition(": ")[0] for problem in alike)
        lines += [f"{names}: {cause}"] if len(alike) >= _FEWEST_ON_ONE_LINE else alike
    notes = [Note(kind="unreadable", subject=line) for line in lines]
    if rest := problems[_MOST_UNREADABLE_NAMED:]:
        notes.append(Note(kind="more_unreadable", detail=str(len(rest))))
    return notes


def _findings(journal: Journal) -> list[ReportedFinding]:
    return [
        ReportedFinding(
            id=f"F{number}",
            statement=finding["statement"],
            url=locator(finding["passages"][0]),
            urls=list(dict.fromkeys(map(locator, finding["passages"]))),
            quote=finding["quote"],
        )
        for number, finding in journal.worth_keeping.items()
    ]


def _timeline(journal: Journal) -> list[TimedStep]:
    return [
        TimedStep(
            step=entry["type"],
            label=_label(entry),
            round=entry["round"] if entry["type"] == "plan" or entry["type"] == "subagent" else None,
            start=round(entry["started"] - journal.run["started"], 3),
            seconds=entry["seconds"],
        )
        for entry in sorted(journal.entries, key=lambda entry: entry["started"])
    ]


def _label(entry: Entry) -> str:
    if entry["type"] == "subagent":
        return entry["subtask"]["objective"]
    return entry.get("question") or entry.get("heading") or ""
