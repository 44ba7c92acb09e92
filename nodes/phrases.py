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
    "no_evidence": "No evidence was found, so no report was written.",
    "raw_findings": "These are the findings as they were gathered.",
    "no_model": "No model is configured, so these are the passages that match best.",
    "round_cap": "Research stopped at the limit on rounds ({detail}).",
    "budget": "The run reached its {detail} limit.",
    "nothing_new": "The lead had nothing new to research.",
    "bad_reply": "The lead's reply could not be used: {detail}.",
    "lead_failed": "The lead's call failed: {detail}.",
    "cut_off": "The report was cut off at the model's output limit.",
    "section_failed": "The section “{subject}” could not be written, so its findings are listed: {detail}",
    "rejected": "The plan was rejected.",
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
    "citation_failed": "Citations were checked by code alone: {detail}",
    "only_matched": "No model judged these citations. They show that the words are in the source, not what they mean.",
    "links_removed": "Links and images removed because no source backs them: {detail}",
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
