"""The words that code adds to a table."""

from ...runtime.language import translate
from .. import phrases
from ..steps import Note

ENGLISH = {
    "rows_found": "The rows were found by searching, until a round turned up no new one. Others may exist.",
    "coverage": "The lead's view of the list: {detail}",
    "search_cut_short": "The search for rows was cut short, so rows may be missing.",
    "unshown": "Left out, as no source showed them: {detail}",
    "pattern": "Only the files that match {detail} are rows.",
    "no_rows": "No rows were found.",
    "rows_failed": "Rows that failed, in whole or part: {detail}",
    "rows_not_read": "Rows not read, in whole or part: {detail}",
    "flagged": "Cells whose source does not bear them out: {detail}",
    "judge_failed": "Some cells could not be judged: {detail}",
    "go_on": "To do only what is left, run it again with {detail}.",
}
# How a cell's verdict or a row's status is shown to the reader.
LABELS = {
    "not_stated": "not stated",
    "not_read": "not read",
    "failed": "failed",
    "excluded": "excluded",
}


def say(note: Note, language: str) -> str:
    if note["kind"] not in ENGLISH:
        return phrases.say(note, language)
    return translate(ENGLISH[note["kind"]], language, detail=note.get("detail"))


def label(verdict: str, language: str) -> str:
    return translate(LABELS.get(verdict, verdict), language)
