"""What the lead is shown of the research so far."""

from collections.abc import Collection
from itertools import groupby, islice

from ...evidence.findings import Finding
from ...evidence.text.rarity import best_first
from ...llm.prompts import as_data, within
from ...runtime.text import estimate_tokens, one_line
from ..findings_listing import INDENT, behind, list_evidence, shown_text, statement_lines
from ..phrases import english
from ..reading.results import list_results
from .journal import Journal, notes_of

_INDEX_LINE_CHARACTERS = 60


def fitted_findings(journal: Journal, tokens: int) -> str:
    """All of them if they fit; otherwise those recalled, then the best, and an index of the rest."""
    findings = journal.findings
    everything = list_findings(journal, findings)
    if estimate_tokens(everything) <= tokens or not findings:
        return everything
    recalled = [number for entry in journal.entries if entry["type"] == "recall" for number in entry["ids"]]
    ranked = [place + 1 for place in best_first(journal.users_words, [*map(shown_text, findings.values())])]
    order = [number for number in dict.fromkeys([*reversed(recalled), *ranked]) if number in findings]
    shown = set(within(tokens * 0.75, ((number, shown_text(findings[number])) for number in order)) or order[:1])
    rest = (f"[F{n}] {as_data(findings[n]['statement'])[:_INDEX_LINE_CHARACTERS]}…" for n in order if n not in shown)
    return "\n".join(
        [
            list_findings(journal, shown),
            f'{len(findings) - len(shown)} more are stored. To read some, reply {{"done": false, "recall": [ids]}}.',
            *within(tokens * 0.15, ((line, line) for line in rest)),
        ]
    )


def list_findings(journal: Journal, shown: Collection[int]) -> str:
    """Round by round: each subagent's statements and note, then the passages of them all."""
    numbers = {id(finding): number for number, finding in journal.handed_in.items()}
    ids = {place: f"F{number}" for place, number in journal.looked_up_ids.items() if number in shown}
    lines, unlisted, results = list[str](), journal.passages, iter(list_results(journal.looked_up, ids))
    for _, entries in groupby(journal.all_subagents, lambda entry: entry["round"]):
        of_round: dict[int, Finding] = {}
        for entry in entries:
            if "results" in entry:
                lines += islice(results, len(entry["results"]))
                continue
            own = {number: one for one in entry["findings"] if (number := numbers.get(id(one), 0)) in shown}
            lines.append(f"Researched: {as_data(one_line(entry['subtask']['objective'], 300))}")
            lines += statement_lines(own)
            of_round |= own
            if notes := " ".join(english({**note, "subject": "this subtask"}) for note in notes_of(entry)):
                # What was tried tells the lead whether another round could help.
                tried = one_line("; ".join(call["input"] for call in entry["calls"]), 300)
                lines.append(as_data(f"Note: {notes} (tried: {tried})"))
        new = behind(of_round, unlisted)
        unlisted = {number: one for number, one in unlisted.items() if number not in new}
        lines += ["Passages:", list_evidence(new, INDENT)] if new else []
    lines += [f"Not run, over the cap: {as_data(objective)}" for objective in journal.never_run]
    return "\n".join(lines) or "None yet, so research comes first."
