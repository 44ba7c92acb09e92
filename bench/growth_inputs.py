"""Seeded inputs of any size, and the code that reads them. The growth benchmark and its tests share both."""

import random
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from fanfold.evidence.arithmetic import miscalculates
from fanfold.evidence.audit import select_passages
from fanfold.evidence.citing import cite
from fanfold.evidence.drafts import read_draft
from fanfold.evidence.findings import verbatim
from fanfold.evidence.markdown import escape_text, read_citations, without_marks, without_syntax
from fanfold.evidence.markdown.foreign import with_plain_citations
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.statements import Statement
from fanfold.evidence.support import check_support
from fanfold.evidence.text.language import language_of
from fanfold.evidence.text.words import terms
from fanfold.evidence.verdicts import Judgement, rule_on, weigh
from fanfold.llm import BadReply, Reply
from fanfold.llm.replies import without_reasoning
from fanfold.nodes.chat.tool_calls import read_calls
from fanfold.nodes.citation import reply as judge
from fanfold.nodes.research import lead_reply as lead
from fanfold.nodes.research.subagent import reply as subagent
from fanfold.nodes.task.edit_blocks import split_blocks

URL = "https://growth.example/"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aiou"]
# A % stands for the number of the repetition, so that marks, names and figures need not all be equal.
_PIECES = (
    *"[]()<>{}`\\*_|!:;,.\"'\n\t\f #-+=~$&/^1aA。【】“《…年十²",
    *(
        "\n\n",
        "    ",
        "- ",
        "> ",
        "%. ",
        "# ",
        "```",
        "\n|-|-|\n",
        "| % ",
        "a: %; ",
        "::\n",
        "Sources\n",
        "<a ",
        "<!--",
    ),
    *("Word. ", "word ", "Acme ", "Acme Corp ", "U.S. ", "not ", "and ", "rose ", "million ", "May ", "2020 ", "% "),
    *("[%]", "[F%]", "[P%]", "F% ", "[a]: ", "[%]: ", "[^%]", "](", "![", "(Ng, 2020)", f"{URL}%", "www.", "a.md "),
    *('{"name": "reason"}', '"a": ', "<think>", "<file>", "</file>"),
)


def forget() -> None:
    """Empties every cache, so that a second run of the same input is not cheaper than the first."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("fanfold.evidence") else ():
            if not isinstance(value, type) and hasattr(value, "cache_clear"):
                value.cache_clear()


def blank_lines(count: int) -> object:
    return cut(Page(URL, "Page", "The start.\n" + "\n" * count + "The end."))


def figures_in_one_sentence(count: int) -> object:
    chance = random.Random(count)
    figures = [f"{chance.randrange(100, 1000)}" for _ in range(count)]
    source = f"The counts were {', '.join(figures)}."
    return [check_support(claim, source) for claim in (source, f"The counts were {', '.join(reversed(figures))}.")]


def table(rows: int) -> str:
    chance = random.Random(rows)
    lines = (f"| Part {row} | {chance.randrange(99_999)} | {chance.randrange(99_999)} |\n" for row in range(rows))
    return "| Item | 2022 | 2023 |\n|---|---|---|\n" + "".join(lines)


def claims_against_a_table(rows: int) -> object:
    """As `verify` goes about it."""
    claims, passages = ["Part 77 cost 4,000 in 2023.", "Part 9 cost 12 in 2022."], cut(Page(URL, "Parts", table(rows)))
    chosen = ([passages[place] for place in places] for places in select_passages(passages, claims))
    return [weigh(Statement(claim, [1]), None, own) for claim, own in zip(claims, chosen, strict=True)]


def citing(count: int) -> object:
    """The findings grow with the report, and every other sentence cites none, so code has to look for one."""
    chance = random.Random(count)

    def sentence() -> str:
        name, goods, place = ("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(3))
        amount, year = chance.randrange(10, 900), chance.randrange(1990, 2025)
        return f"{name.title()} shipped {amount} tonnes of {goods} to {place.title()} in {year}."

    claims = {number: sentence() for number in range(1, count + 1)}
    findings = {n: verbatim(cut(Page(f"{URL}{n}", "Page", f"{one} {sentence()}"))[0]) for n, one in claims.items()}
    report = "\n\n".join(f"{claim} [F{n}]" if n % 2 else claim for n, claim in claims.items())
    draft = read_draft(report, findings.values())
    return cite(draft, rule_on(draft.statements, [Judgement("supported")] * len(draft.statements), findings))


def _replies(text: str) -> None:
    readers: list[Callable[[Reply], object]] = [
        judge.parse_reply,
        lambda reply: lead.parse_reply(reply, needs_report=False, outlines=True),
        lambda reply: [subagent.finding_of(one, []) for one in subagent.parse_reply(reply).findings or ()],
        lambda reply: split_blocks(reply.text, ""),
        read_calls,
    ]
    for opening in ("", '{"findings": ["'):
        for read in readers:
            with suppress(BadReply):
                read(Reply(without_reasoning(opening + text)))


PARSERS: dict[str, Callable[[str], object]] = {
    "cutter": lambda text: [cut(Page(URL, "Page", text, code=code)) for code in (False, True)],
    "report": lambda text: read_citations(with_plain_citations(text)),
    "draft": lambda text: read_draft(text, []),
    "fragment": lambda text: (without_syntax(text), escape_text(text), without_marks(text)),
    "words": lambda text: (language_of(None, text), terms(text), miscalculates("5", text)),
    "source": lambda text: check_support('Acme Corp said "we did not sell" 12 ships in May 2020.', text),
    "claim": lambda text: check_support(text, f"So {text}"),
    "replies": _replies,
}


class Pattern(NamedTuple):
    """A few pieces of syntax, repeated between two others."""

    before: str
    repeated: str
    after: str

    def text(self, size: int) -> str:
        middle = (self.repeated.replace("%", str(100 + n % 900)) for n in range(size // len(self.repeated)))
        return "".join([self.before, *middle, self.after])


def pattern(chance: random.Random) -> Pattern:
    lengths = chance.randint(0, 2), chance.choice([1, 1, 2, 2, 3, 4]), chance.randint(0, 2)
    return Pattern(*("".join(chance.choices(_PIECES, k=length)) for length in lengths))
