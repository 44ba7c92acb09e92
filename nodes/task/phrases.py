"""The words that code adds to an answer."""

from ...runtime.language import translate
from ..steps import Note

ENGLISH = {
    "incomplete": "Incomplete.",
    "failed": "No subtask was done.",
    "failures": "Failed subtasks",
    "conflicts": "Conflicts",
    "left_out": "Left out",
    "changes": "Changes",
    "notes": "Notes",
    "budget": "The run reached its {detail} limit.",
    "rejected": "The plan was rejected.",
    "some_failed": "Subtasks that failed: {detail}.",
    "over_cap": "The limit on subtasks is {detail}. Raise it with --max-subtasks.",
    "plan_full": "The plan is at the limit on subtasks (--max-subtasks). Similar files that it passed over: {detail}",
    "listing_cut": "Files that did not fit in the planner's listing: {detail}",
    "withheld": "Withheld, as credentials or by git's global ignore list: {detail}",
    "part_read": "Only {detail}% of {subject} was read. The rest did not fit the context or the budget.",
    "unfinished": "The work on {subject} is incomplete.",
    "clash": "Edits to {subject} clash, so the diff leaves that file out. Each edit is in the results.",
    "some_refused": "Some changes were not written.",
    "nothing_written": "Nothing was written.",
    "one_file": "{detail} workers would each write {subject}. For one row from each file, use: fanfold table",
    "not_held": "No file of {subject} holds: {detail}",
    "unmentioned": "Results that the answer does not mention",
    "proposed": "{subject}: proposed",
    "applied": "{subject}: written",
    "unchanged": "{subject}: not changed",
    "refused": "{subject}: not written ({detail})",
    "reduced": "Results shortened to fit the synthesis: {detail}. The output holds them in full.",
    "synthesis_failed": "The results could not be combined: {detail}.",
    "raw_results": "These are the workers' results as they came.",
    "cut_off": "The answer was cut off at the model's output limit.",
    "links_removed": "Links and images removed because no source backs them: {detail}",
}


def say(note: Note, language: str) -> str:
    return translate(ENGLISH[note["kind"]], language, subject=note.get("subject"), detail=note.get("detail"))
