"""The last node: judge each claim against what was read, and flag the report."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from ...evidence.audit import AuditedClaim, Cited, annotate, audit, citations_of, leads_nowhere, statement_of
from ...evidence.citing import Citation
from ...evidence.findings import Finding, passages_of, verbatim
from ...evidence.markdown import CitedClaim, dead_ends
from ...evidence.passages import unread_parts
from ...evidence.verdicts import HOLDS, Judgement, Ruling
from ...runtime.settings.verify import VerifySettings
from ...runtime.usage import summarize
from ...tools.sources.folder import path_of
from ..citation.optional_model import optional_judge
from ..citation.pipeline import judgements_of, notices
from ..phrases import english
from ..resources import Resources
from ..runs import finished
from ..steps import Note, TimedStep
from .start import claims_in, is_sourced, left_out
from .state import Audit, AuditedSource, SourceRead, Unread, VerifyState
from .walls import is_blank, wall_for


async def check(state: VerifyState, resources: Resources) -> dict[str, Any]:
    started, run = time.time(), state["audit"]
    settings = VerifySettings.model_validate(run["settings"])
    case = await asyncio.to_thread(_Case, run, state["readings"])
    # A claim whose sources were all out of reach gives a model nothing to judge.
    asked = [place for place, cited in enumerate(case.cited) if not cited or any(source["ids"] for source in cited)]
    statements = [statement_of(case.claims[place], case.cited[place]) for place in asked]
    judge = await optional_judge(settings, resources, run["started"], offline=settings.offline)
    judgements, failure = await judgements_of(statements, case.findings, judge)
    report, claims = await asyncio.to_thread(case.decide, dict(zip(asked, judgements, strict=True)))

    unread = [source["problem"] for source in case.sources if source["problem"]]
    missed = run.get("unread") or Unread(pages=[], parts=[])
    status = "incomplete" if unread or failure or missed["pages"] else "complete"
    warnings = notices([Ruling(claim["verdict"]) for claim in claims], failure)
    return {
        "report": report,
        "score": None if unread and len(unread) == len(case.sources) else _score(claims),
        "claims": claims,
        "sources": case.sources,
        "gaps": [*map(english, warnings), *_gaps_in_the_report(missed), *unread, *case.notes],
        "unread_pages": missed["pages"],
        "usage": summarize(judge.gateway.meter.charges if judge else []),
        "timeline": list(_timeline(run, state["readings"], started)),
        **finished(state["run_id"], status, report),
    }


def _gaps_in_the_report(missed: Unread) -> list[str]:
    scans = [f"scanned pages: {', '.join(map(str, missed['pages']))}"] if missed["pages"] else []
    return [f"Not read in the report itself, so not checked: {part}" for part in (*scans, *missed["parts"])]


def _score(claims: Sequence[AuditedClaim]) -> float | None:
    """Advice asserts nothing, and a source that was not read shows nothing either way."""
    held = [claim["verdict"] in HOLDS for claim in claims if claim["verdict"] not in ("advice", "unreachable")]
    return 100 * sum(held) / len(held) if held else None


class _Case:
    """The report's claims, each with what its sources say on it."""

    def __init__(self, run: Audit, readings: Sequence[SourceRead]) -> None:
        self._report = run["report"]
        self.claims = claims_in(self._report)
        self.notes = [*map(leads_nowhere, dead_ends(self._report)), *left_out(self._report)]
        self.findings: dict[int, Finding] = {}
        self.sources: list[AuditedSource] = []
        self._ids: dict[tuple[int, str], list[int]] = {}
        self._numbers = {url: n for n, target in enumerate(run["targets"], 1) for url in target["spellings"]}
        self._readings = {reading["number"]: reading for reading in readings}
        self._blank: set[int] = set()
        for number, target in enumerate(run["targets"], 1):
            source = AuditedSource(url=target["url"], title=target["url"], retrieved="", problem=target["problem"])
            self.sources.append(source)
            if reading := self._readings.get(number):
                self._add(reading, source, target["claims"])
        missing = unread_parts(passages_of(self.findings, self.findings))
        self.notes += [english(Note(kind="unreadable", subject=part)) for part in missing]
        self.cited = [self._cited(claim) for claim in self.claims]

    def _add(self, reading: SourceRead, source: AuditedSource, claims: Sequence[str]) -> None:
        source["problem"], first = reading["problem"], len(self.findings) + 1
        for passage in reading["passages"]:
            source["title"], source["retrieved"] = passage["title"], passage["retrieved"]
            self.findings[len(self.findings) + 1] = verbatim({**passage, "url": source["url"]})
        for claim, places in zip(claims, reading["chosen"], strict=False):
            self._ids[reading["number"], claim] = [first + place for place in places]
        if is_blank(reading, claims):
            self._blank.add(reading["number"])

    def _cited(self, claim: CitedClaim) -> list[Cited]:
        urls = claim.urls if is_sourced(claim) else []
        labels = {self._numbers[url]: claim.labels.get(url) for url in urls if url in self._numbers}
        return [self._as_cited(number, claim.text, label) for number, label in labels.items()]

    def _as_cited(self, number: int, claim: str, label: str | None) -> Cited:
        url, problem = self.sources[number - 1]["url"], self.sources[number - 1]["problem"]
        ids = self._ids.get((number, claim), [])
        return Cited(number=number, url=url, label=label or _short_name(url), ids=ids, problem=problem)

    def decide(self, judgements: dict[int, Judgement | None]) -> tuple[str, list[AuditedClaim]]:
        numbers = {source["url"]: number for number, source in enumerate(self.sources, 1)}
        rulings: list[tuple[CitedClaim, Ruling, list[Citation]]] = []
        walls: dict[int, str] = {}
        for place, (claim, as_read) in enumerate(zip(self.claims, self.cited, strict=True)):
            cited = [self._with_wall(source, judgements.get(place)) for source in as_read]
            if not (ruling := audit(claim, cited, judgements.get(place), self.findings)):
                continue
            if ruling.verdict == "unreachable":
                walls |= {source["number"]: source["problem"] for source in cited if source["problem"]}
            disputing = {numbers[passage["url"]] for passage in (*ruling.passages, *ruling.against)} - {
                one["number"] for one in cited
            }
            shown = [*cited, *(self._as_cited(number, claim.text, None) for number in sorted(disputing))]
            borrowed_in_vain = claim.inherited and ruling.verdict == "unsourced"
            rulings.append((claim, ruling, [] if borrowed_in_vain else list(citations_of(claim.text, ruling, shown))))
        read = {numbers[one["url"]] for _, ruling, _ in rulings if _was_shown(ruling) for one in ruling.passages}
        for number in walls.keys() - read:
            self.sources[number - 1]["problem"] = walls[number]
        return annotate(self._report, rulings)

    def _with_wall(self, source: Cited, judgement: Judgement | None) -> Cited:
        if source["problem"]:
            return source
        wall = wall_for(self._readings[number := source["number"]], judgement, blank=number in self._blank)
        return {**source, "problem": wall and f"{source['url']} {wall}"}


def _was_shown(ruling: Ruling) -> bool:
    return ruling.verdict not in ("unreachable", "unsourced")


def _short_name(url: str) -> str:
    try:
        return (urlsplit(url).hostname or path_of(url).name).removeprefix("www.") or "link"
    except ValueError:
        return "link"


def _timeline(run: Audit, readings: Sequence[SourceRead], checking_since: float) -> Iterator[TimedStep]:
    def step(name: str, label: str, started: float, seconds: float) -> TimedStep:
        return TimedStep(step=name, label=label, round=None, start=round(started - run["started"], 3), seconds=seconds)

    for reading in sorted(readings, key=lambda reading: reading["started"]):
        yield step("read", run["targets"][reading["number"] - 1]["url"], reading["started"], reading["seconds"])
    yield step("citation", "", checking_since, round(time.time() - checking_since, 3))
