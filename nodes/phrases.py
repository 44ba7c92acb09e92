"""The words that code adds to an answer. A Note's `kind` picks one of them."""

from collections.abc import Sequence

from ..evidence.markdown import escape_text
from ..llm.models import HOW_TO_ADD_A_MODEL
from ..runtime.language import translate
from .steps import Note

ENGLISH = {
    "sources": "Sources",
    "gaps": "Gaps",
    "incomplete": "Incomplete.",
    "budget": "The run reached its {detail} limit.",
    "cut_off": "The answer was cut off at the model's output limit.",
    "rejected": "The plan was rejected.",
    "citation_failed": "Citations were checked by code alone: {detail}",
    "undated": "These sources give no date, so they may lie outside the dates asked for: {detail}",
    "only_matched": "No model judged these citations. They show that the words are in the source, not what they mean.",
    "links_removed": "Links and images removed because no source backs them: {detail}",
    # Research
    "no_evidence": "No evidence was found, so no report was written.",
    "raw_findings": "These are the findings as they were gathered.",
    "no_model": "No model is configured, so these are the passages that match best.",
    "round_cap": "Research stopped at the limit on rounds ({detail}).",
    "nothing_new": "The lead had nothing new to research.",
    "bad_reply": "The lead's reply could not be used: {detail}.",
    "lead_failed": "The lead's call failed: {detail}.",
    "section_failed": "The section “{subject}” could not be written, so its findings are listed: {detail}",
    "some_failed": "Part of the research failed.",
    "over_cap": "Not researched, over the limit on subagents: {subject}",
    "subagent_failed": "Research on {subject} failed: {detail}",
    "subagent_budget": "Research on {subject} stopped at the {detail} limit.",
    "search_failed": "A search for {subject} failed: {detail}",
    "tool_cap": "Research on {subject} reached the limit on tool calls ({detail}).",
    "nothing_found": "Nothing was found on {subject}.",
    "missing": "Not found for {subject}: {detail}",
    "unreadable": "Not read: {subject}",
    "more_unreadable": "Other files not read: {detail}",
    # Task
    "failed": "No subtask was done.",
    "failures": "Failed subtasks",
    "conflicts": "Conflicts",
    "left_out": "Left out",
    "changes": "Changes",
    "notes": "Notes",
    "subtasks_failed": "Subtasks that failed: {detail}.",
    "subtask_cap": "The limit on subtasks is {detail}. Raise it with --max-subtasks.",
    "plan_full": "The plan is at the limit on subtasks (--max-subtasks). Similar files that it passed over: {detail}",
    "listing_cut": "Files that did not fit in the planner's listing: {detail}",
    "withheld": "Withheld, as credentials or by git's global ignore list: {detail}",
    "part_read": "Only {detail}% of {subject} was read. The rest did not fit the context or the budget.",
    "unfinished": "The work on {subject} is incomplete.",
    "clash": "Edits to {subject} clash, so the diff leaves that file out. Each edit is in the results.",
    "some_refused": "Some changes were not written.",
    "nothing_written": "Nothing was written.",
    "one_file": "{detail} workers would each write {subject}. For one row from each file, use: fanfold table",
    "held_elsewhere": "Hidden, git-ignored or binary files hold the phrase too, and were passed over: {detail}",
    "not_held": "No file of {subject} holds: {detail}",
    "unmentioned": "Results that the answer does not mention",
    "proposed": "{subject}: proposed",
    "applied": "{subject}: written",
    "unchanged": "{subject}: not changed",
    "lines_gone": "{subject}: text removed: {detail}",
    "shortened": "{subject} is much shorter than its source. Lines: {detail}",
    "refused": "{subject}: not written ({detail})",
    "reduced": "Results shortened to fit the synthesis: {detail}. The output holds them in full.",
    "synthesis_failed": "The results could not be combined: {detail}.",
    "raw_results": "These are the workers' results as they came.",
    # Tables and typed answers
    "rows_found": "The rows were found by searching until no new one turned up. Others may exist.",
    "coverage": "The lead's view of the list: {detail}",
    "search_cut_short": "The search for rows was cut short, so rows may be missing.",
    "unshown": "Left out, as no source showed them: {detail}",
    "own_rows": "On your rows: {detail}",
    "pattern": "Only the files that match {detail} are rows.",
    "no_rows": "No rows were found.",
    "rows_failed": "Rows with failed cells: {detail}",
    "rows_not_read": "Rows with unread cells: {detail}",
    "flagged": "Values that their sources do not bear out: {detail}",
    "cells_matched": "Values that stand under their column's name in the source, and that no model judged: {detail}",
    "judge_failed": "Some values could not be judged: {detail}",
    "may_be_excluded": "may not meet the condition: {detail}",
    "go_on": "To do only what is left, use {detail}",
    "no_typed_answer": "The schema could not be filled in: {detail}",
    "excluded": "Excluded",
}


def say(note: Note, language: str) -> str:
    text = translate(ENGLISH[note["kind"]], language, subject=note.get("subject"), detail=note.get("detail"))
    return f"{text} {translate(HOW_TO_ADD_A_MODEL, language)}" if note["kind"] == "no_model" else text


def english(note: Note) -> str:
    return say(note, "en")


def as_notice(notes: Sequence[Note], language: str, headline: str | None = None) -> str:
    """A quoted paragraph, opened in bold by the phrase that `headline` names. Empty if there is nothing to say."""
    bold = f"**{say(Note(kind=headline), language)}** " if headline else ""
    words = bold + escape_text(" ".join(dict.fromkeys(say(note, language) for note in notes)))
    return words and f"> {words}".rstrip()


def section(kind: str, body: str, language: str) -> str:
    return body and f"## {say(Note(kind=kind), language)}\n\n{body}"
