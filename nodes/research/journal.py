"""Reading the journal: what the run knows, worked out from its entries."""

import re
from collections.abc import Sequence
from functools import cached_property

from ...evidence.findings import Finding, by_passage, distinct
from ...llm.prompts import as_data
from ...runtime.budget import Allowance, budget_left
from ...runtime.settings.research import ResearchSettings
from ...runtime.text import one_line
from ..earlier_turns import in_context, users_words
from ..reading.results import best_within, passages_in
from ..steps import Note
from ..table.typed_answer import fields_wanted
from .state import AnswerEntry, Entry, PlanEntry, RunEntry, SubagentEntry

# Fractions of the budget that each step leaves for those after it.
RESERVE_AFTER_RESEARCH = 0.3
RESERVE_AFTER_WRITING = 0.1
_KEPT_TOKENS = 3_000
_FIRST_WORDS_CHARACTERS = 80


def same_work(objective: str) -> str:
    return " ".join(objective.casefold().split()).rstrip(".?")


class Journal:
    """A follow-up adds to the journal of the runs before it. It shares their findings and nothing else."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._runs: list[tuple[RunEntry, list[Entry]]] = []
        for entry in entries:
            if entry["type"] == "run":
                self._runs.append((entry, []))
            self._runs[-1][1].append(entry)
        self.run, self.entries = self._runs[-1]
        self._answers: list[AnswerEntry] = [entry for entry in self.entries if entry["type"] == "answer"]
        self.plans: list[PlanEntry] = [entry for entry in self.entries if entry["type"] == "plan"]
        self.round = self.plans[-1]["round"] if self.plans else 0
        self.subagents = _subagents(self.entries)
        self.all_subagents = [entry for _, entries in self._runs for entry in _subagents(entries)]
        self.looked_up = [result for entry in self.subagents for result in entry.get("results", ())]
        self.charges = [charge for entry in self.entries for charge in entry["charges"]]

    @cached_property
    def settings(self) -> ResearchSettings:
        return ResearchSettings.model_validate(self.run["settings"])

    @cached_property
    def request(self) -> str:
        """The question as a prompt shows it: after what led up to it, and with the user's answer to the lead."""
        turns = self.run.get("earlier_turns", [])
        before = "".join(f"(Asked before: {as_data(run['question'])})\n" for run, _ in self._runs[-4:-1] if not turns)
        schema = self.run.get("schema")
        fields = f"\n(Values will also be needed for these fields:\n{fields_wanted(schema)})" if schema else ""
        return before + in_context(self.run["question"], turns) + "".join(map(_clarified, self._answers)) + fields

    @cached_property
    def users_words(self) -> str:
        """All of the request that the user wrote, and nothing that a model did."""
        asked = "\n".join([self.run["question"], *(entry["answer"] for entry in self._answers)])
        return users_words(asked, self.run.get("earlier_turns", [])).strip()

    @property
    def may_ask(self) -> bool:
        return self.settings.clarify and len(self.entries) == 1

    @property
    def may_read_on(self) -> bool:
        """A round in which the lead looks things up has two steps, as it must see results to know what to read."""
        return ["requests" in plan for plan in self.plans if plan["round"] == self.round] == [True]

    @cached_property
    def findings(self) -> dict[int, Finding]:
        """Each passage that the lead looked up counts as one."""
        return dict(enumerate(distinct(finding for entry in self.all_subagents for finding in findings_of(entry)), 1))

    @cached_property
    def handed_in(self) -> dict[int, Finding]:
        """The findings that somebody chose, unlike the passages that the lead looked up."""
        chosen = {id(finding) for entry in self.all_subagents for finding in entry["findings"]}
        return {number: finding for number, finding in self.findings.items() if id(finding) in chosen}

    @cached_property
    def worth_keeping(self) -> dict[int, Finding]:
        """Of the passages that the lead looked up, only those that its report cites, or else each call's best."""
        report = "".join(entry["text"] or "" for entry in self.entries if entry["type"] == "draft")
        kept = {*self.handed_in, *map(int, re.findall(r"\bF(\d{1,6})", report))}
        if not report:
            kept |= {self.looked_up_ids[place] for place in best_within(_KEPT_TOKENS, self.looked_up)}
        whole = self.passages | self.handed_in
        return {number: whole[number] for number in self.findings if number in kept and number in whole}

    @cached_property
    def looked_up_ids(self) -> dict[int, int]:
        """The number of each passage that the lead looked up, by its place among them."""
        numbers = {finding["quote"]: number for number, finding in self.passages.items()}
        return {place: numbers[passage["text"]] for place, passage in enumerate(passages_in(self.looked_up), 1)}

    @cached_property
    def passages(self) -> dict[int, Finding]:
        """What a writer cites: each passage of the findings, under an id of its own."""
        return by_passage(self.findings)

    @cached_property
    def finished(self) -> set[str]:
        """The objectives that need no second try."""
        whole = (entry for entry in self.all_subagents if not (failed(entry) or entry.get("partial")))
        return {same_work(entry["subtask"]["objective"]) for entry in whole}

    @cached_property
    def never_run(self) -> list[str]:
        tried = {same_work(entry["subtask"]["objective"]) for entry in self.all_subagents}
        over_cap = {same_work(objective): objective for plan in self.plans for objective in plan["over_cap"]}
        return [objective for key, objective in over_cap.items() if key not in tried]

    def budget(self, reserve: float = 0) -> Allowance:
        # Time spent waiting for the user is not the run's.
        waited = sum(entry["seconds"] for entry in self.entries if entry["type"] == "answer" or entry.get("reviewed"))
        return budget_left(self.settings, self.run["started"], self.charges, reserve, waited=waited)

    def budget_for_writing(self) -> Allowance:
        """The citation step keeps its tokens and dollars, but no time: it can manage without a model."""
        return {**self.budget(RESERVE_AFTER_WRITING), "deadline": self.budget()["deadline"]}


def _clarified(entry: AnswerEntry) -> str:
    answer = f"The user answered: {entry['answer']}" if entry["answer"] else "The user leaves that to you."
    return f"\n(You asked: {as_data(' '.join(entry['questions']))})\n{answer}"


def findings_of(entry: SubagentEntry) -> list[Finding]:
    """A passage that the lead looked up has only its first words for a statement, so that no prompt holds it twice."""
    looked_up = (
        Finding(statement=one_line(passage["text"], _FIRST_WORDS_CHARACTERS), quote=passage["text"], passages=[passage])
        for passage in passages_in(entry.get("results", ()))
    )
    return [*entry["findings"], *looked_up]


def notes_of(entry: SubagentEntry) -> list[Note]:
    missing = [Note(kind="missing", detail=entry["missing"])] if "missing" in entry else []
    return [entry["note"], *missing] if entry["note"] else missing


def failed(entry: SubagentEntry) -> bool:
    return entry["note"] is not None and entry["note"]["kind"] in (
        "subagent_failed",
        "search_failed",
        "subagent_budget",
    )


def _subagents(entries: Sequence[Entry]) -> list[SubagentEntry]:
    """In the plan's order, not the order of storage, so that a finding keeps its id after a resume."""
    found = [entry for entry in entries if entry["type"] == "subagent"]
    return sorted(found, key=lambda entry: (entry["round"], entry["position"]))
