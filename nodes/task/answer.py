"""The answer's text and status. Failures, conflicts and stop reasons are put in by code; no prompt can drop them."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from ...evidence.markdown import escape_text, strip_links
from ...evidence.urls import url_key
from ...runtime.text import one_line
from ...tools.files import Change
from ...tools.sources.results import urls_in
from ..phrases import say
from ..steps import Note
from .coverage import unmentioned
from .ledger import left_unchanged, reports_of, settings_of
from .state import Conflict, Failure, Report, Status, TaskState, Written
from .vetting import unplanned_loss

_MOST_LEFT_OUT_NAMED = 1000
_ENDS_THE_PLAN = ("budget", "rejected", "one_file")


def write_answer(
    state: TaskState,
    failed: Sequence[Failure],
    conflicts: Sequence[Conflict],
    changes: Sequence[Change],
    written: Written | None,
    language: str,
) -> tuple[str, Status]:
    def heading(kind: str) -> str:
        return say(Note(kind=kind), language)

    def section(kind: str, items: Iterable[str]) -> str:
        listed = "\n".join(f"- {escape_text(item)}" for item in items)
        return listed and f"## {heading(kind)}\n\n{listed}"

    stops = [say(stop, language) for stop in _stops(state, failed, changes)]
    stops += [conflict["description"] for conflict in conflicts if conflict["found_by"] == "code"]
    if written == "none":
        stops.append(heading("nothing_written"))
    status: Status = "failed" if len(failed) == len(state["reports"]) else "incomplete" if stops else "complete"
    body, removed_links = _body(state, heading("unmentioned"))
    remarks = [note for note in state["plan"]["notes"] if note["kind"] not in _ENDS_THE_PLAN]
    remarks += state["synthesis"]["remarks"]
    if removed_links:
        remarks.append(Note(kind="links_removed", detail=str(removed_links)))
    left_out = state["plan"]["left_out"]
    parts = [
        f"> **{heading(status)}** {escape_text(' '.join(dict.fromkeys(stops)))}" if status != "complete" else "",
        body,
        section("failures", map(_failure_line, failed)),
        section("conflicts", map(_conflict_line, conflicts)),
        section(
            "left_out", left_out if len(left_out) <= _MOST_LEFT_OUT_NAMED else [*left_out[:_MOST_LEFT_OUT_NAMED], "…"]
        ),
        section("changes", _change_lines(state, changes, language)),
        section("notes", [*_workers_notes(state, language), *(say(remark, language) for remark in remarks)]),
    ]
    return "\n\n".join(part.rstrip() for part in parts if part) + "\n", status


def _stops(state: TaskState, failed: Sequence[Failure], changes: Sequence[Change]) -> list[Note]:
    plan, synthesis, reports = state["plan"], state["synthesis"], reports_of(state)
    stops = [note for note in plan["notes"] if note["kind"] in _ENDS_THE_PLAN]
    if failed:
        stops.append(Note(kind="subtasks_failed", detail=f"{len(failed)}/{len(reports)}"))
    for report in reports:
        target, work = report["subtask"]["target"], report["work"]
        if limit := report["attempts"][-1]["limit"]:
            stops.append(Note(kind="budget", detail=limit))
        if work and work["percent_read"] < 100:
            stops.append(Note(kind="part_read", subject=target, detail=str(work["percent_read"])))
        if work and not work["finished"]:
            stops.append(Note(kind="unfinished", subject=target))
    if plan["left_out"]:
        stops.append(Note(kind="subtask_cap", detail=str(settings_of(state["run"]).max_subtasks)))
    if any(change["state"] == "refused" for change in changes):
        stops.append(Note(kind="some_refused"))
    raw = [Note(kind="raw_results")] if synthesis["stops"] and not synthesis["text"] else []
    return [*stops, *synthesis["stops"], *raw]


def _body(state: TaskState, over_the_unmentioned: str) -> tuple[str, int]:
    """The models' part, and how many links it lost. A link stays if the user gave it or a worker's sources hold it."""
    works = [(report["subtask"], report["work"]) for report in reports_of(state) if report["work"]]
    read = {subtask["source"] for subtask, _ in works if subtask["kind"] in ("file", "url")}
    cited = (link for _, work in works for link in work["links"])
    backed = {url_key(url) for url in [*urls_in(state["run"]["task"]), *read, *cited]}
    text = state["synthesis"]["text"]
    texts = _as_they_came(unmentioned(reports_of(state), text) if text else reports_of(state))
    if text:
        texts = [text, f"## {over_the_unmentioned}", *texts] if texts else [text]
    stripped = [
        strip_links(_closed(text), lambda url: url_key(url) in backed or unquote(url) in read) for text in texts
    ]
    return "\n\n".join(text for text, _ in stripped), sum(len(removed) for _, removed in stripped)


def _as_they_came(reports: Iterable[Report]) -> list[str]:
    """A result that many workers gave stands once, under all their targets."""
    targets: dict[str, list[str]] = {}
    for report in reports:
        if (work := report["work"]) and work["result"]:
            targets.setdefault(work["result"], []).append(report["subtask"]["target"])
    return [f"### {escape_text(', '.join(names))}\n\n{result}" for result, names in targets.items()]


def _closed(markdown: str) -> str:
    """A code block left open would swallow the lists that follow it."""
    fence = ""
    for line in markdown.splitlines():
        marks = line[: len(line) - len(line.lstrip("`~"))]
        if fence and marks.startswith(fence) and marks == line.rstrip():
            fence = ""
        elif not fence and marks.startswith(("```", "~~~")) and "`" not in line[len(marks) :]:
            fence = marks
    return f"{markdown}\n{fence}".rstrip()


def _failure_line(failure: Failure) -> str:
    return f"{failure['target']} ({one_line(failure['instruction'], 80)}): {failure['error']}"


def _conflict_line(conflict: Conflict) -> str:
    named = conflict["targets"] and conflict["found_by"] == "synthesis"
    return f"{', '.join(conflict['targets'])}: {conflict['description']}" if named else conflict["description"]


def _change_lines(state: TaskState, changes: Sequence[Change], language: str) -> Iterable[str]:
    reports = reports_of(state)
    edited = {edit["path"] for report in reports if (edit := report["work"] and report["work"]["edit"])}
    unchanged = dict.fromkeys(report["subtask"]["source"] for report in reports if left_unchanged(report))
    for change in changes:
        line = say(Note(kind=change["state"], subject=change["path"], detail=change["reason"] or ""), language)
        yield line if change["state"] == "refused" else f"{line} (+{change['added']} -{change['removed']})"
    yield from (say(Note(kind="unchanged", subject=path), language) for path in unchanged if path not in edited)


def _workers_notes(state: TaskState, language: str) -> Iterable[str]:
    any_removal = settings_of(state["run"]).allow_removal
    for report in reports_of(state):
        if note := report["work"] and report["work"]["note"]:
            yield f"{report['subtask']['target']}: {note}"
        if unread := report["work"] and report["work"].get("unread"):
            yield say(Note(kind="unreadable", subject=f"{report['subtask']['target']}: {'; '.join(unread)}"), language)
        edit = report["work"] and report["work"]["edit"]
        if edit and (sizes := report["work"] and report["work"].get("shortened")):
            yield say(Note(kind="shortened", subject=edit["path"], detail=sizes), language)
        if edit and (gone := unplanned_loss(edit, report["subtask"], any_removal=any_removal)):
            yield say(Note(kind="lines_gone", subject=edit["path"], detail=gone), language)
