"""The first node: read the report, and list the sources that its claims cite."""

import asyncio
import re
from pathlib import Path
from typing import Any, Literal

from langgraph.types import Overwrite, Send

from ...evidence.markdown import CitedClaim, read_citations
from ...evidence.urls import url_key
from ...runtime.errors import UsageError
from ...runtime.events import Planned, emit
from ...runtime.language import TRANSLATIONS
from ...runtime.settings.verify import VerifySettings
from ...runtime.text import one_line
from ..citation.optional_model import optional_judge
from ..phrases import ENGLISH
from ..resources import Resources
from ..runs import new_run
from .addresses import LocalFiles, is_local
from .report import read_report
from .state import Assignment, Audit, Target, VerifyOutput, VerifyState

_NO_SOURCES = ("mailto:", "tel:")


def _in_any_language(phrase: str) -> str:
    return f"(?:{'|'.join(map(re.escape, [phrase, *TRANSLATIONS[phrase].values()]))})"


# What research adds to its report speaks of the run, and claims nothing of the world.
_OUR_REMARKS = re.compile(
    rf"\A(?:# .*\n+)?> (?:\*\*{_in_any_language('Incomplete.')}\*\*|{_in_any_language(ENGLISH['only_matched'])}).*"
    rf"|\n## {_in_any_language('Gaps')}\s++(?:- .*\n)++\s*+## {_in_any_language('Sources')}\s++1\. "
)


async def start(state: VerifyState, resources: Resources, folder: Path | None) -> dict[str, Any]:
    last = state["messages"][-1:]
    # On a thread, `report` may still hold the last answer, and a new message is the new report.
    given = last[0].text if last and last[0].type == "human" and _is_stale(state) else state.get("report")
    report = await asyncio.to_thread(read_report, given)
    run = await new_run(resources, VerifySettings)
    settings = run.settings
    await optional_judge(settings, resources, run.started, offline=settings.offline)
    files = await asyncio.to_thread(LocalFiles, resources.operator.docs, folder)
    targets = await asyncio.to_thread(_targets, report, files, settings)
    run.announce(one_line(report.lstrip().partition("\n")[0], 80))
    emit(Planned(type="planned", round=1, subtasks=[target["url"] for target in targets if not target["problem"]]))
    audit = Audit(report=report, settings=settings.stored(), started=run.started, targets=targets)
    audit["unread"] = state.get("unread")
    # It is cleared, or the next report on this thread would inherit it.
    return {**run.blank(VerifyOutput), "unread": None, "audit": audit, "readings": Overwrite([])}


def to_readers(state: VerifyState) -> list[Send] | Literal["check"]:
    audit = state["audit"]
    run: Any = {"run_id": state["run_id"], "settings": audit["settings"], "started": audit["started"]}
    targets = enumerate(audit["targets"], 1)
    return [Send("read", Assignment(**run, number=n, target=t)) for n, t in targets if not t["problem"]] or "check"


def claims_in(report: str) -> list[CitedClaim]:
    remarks = [match.span() for match in _OUR_REMARKS.finditer(report)]
    return [
        claim
        for claim in read_citations(report, everything=True)
        if claim.urls or not any(start <= claim.start < end for start, end in remarks[-2:])
    ]


def is_sourced(claim: CitedClaim) -> bool:
    """A remark in a note needs its source even where only the judge can tell that it claims something."""
    return claim.factual or claim.inherited


def left_out(report: str) -> list[str]:
    """Anyone's report may have a section that looks like ours."""
    has_gaps = any(match[0].startswith("\n##") for match in _OUR_REMARKS.finditer(report))
    return ["What the report lists as its gaps was not checked, unless it cites a source."] if has_gaps else []


def _is_stale(state: VerifyState) -> bool:
    return not state.get("report") or any(message.text == state["report"] for message in state["messages"][-2:-1])


def _targets(report: str, files: LocalFiles, settings: VerifySettings) -> list[Target]:
    targets: dict[str, Target] = {}
    by_spelling: dict[str, Target] = {}
    for claim in filter(is_sourced, claims_in(report)):
        for url in (url for url in claim.urls if not url.lower().startswith(_NO_SOURCES)):
            if url not in by_spelling:
                target = _target(url, files, settings)
                by_spelling[url] = targets.setdefault(url_key(target["url"]), target)
                by_spelling[url]["spellings"].append(url)
            by_spelling[url]["claims"].append(claim.text)
    if len(targets) > settings.max_sources:
        raise UsageError(f"The report cites {len(targets)} sources, over the limit. Raise --max-sources.")
    return list(targets.values())


def _target(url: str, files: LocalFiles, settings: VerifySettings) -> Target:
    if is_local(url):
        found = files.find(url)
        problem = None if found else f"{url} is not among the files of a --docs folder"
        return Target(url=found or url, spellings=[], problem=problem, claims=[])
    problem = f"{url} was not fetched, because the run is offline" if settings.offline else None
    return Target(url=url, spellings=[], problem=problem, claims=[])
