"""What code makes of a claim when the citation model approves everything, or is absent.

    python -m bench.verdicts DATA [--seed N]

Each claim is judged as `fanfold verify` judges it: on the passages that are chosen for it from its page.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from fanfold.evidence.audit import select_passages
from fanfold.evidence.citing import cite
from fanfold.evidence.drafts import read_draft
from fanfold.evidence.findings import cached_check, verbatim
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.statements import Statement
from fanfold.evidence.support.document import SHORT_TEXTS
from fanfold.evidence.verdicts import UNRELATED, Judgement, Ruling, rule_on, weigh

from .reports import cpu_seconds
from .support_alterations import SHAPES, alter
from .support_data import Example, load_sets

APPROVED, DERIVED = Judgement("supported"), Judgement("derived")


def rulings(claim: str, source: str, *judgements: Judgement | None) -> list[Ruling]:
    passages = cut(Page("https://bench.example/", "Page", source))
    chosen = [passages[place] for place in select_passages(passages, [claim])[0]]
    return [weigh(Statement(claim, [1]), judgement, chosen) for judgement in judgements]


def measure(examples: list[Example], seed: int = 0) -> dict[str, list[bool]]:
    chance, rows = random.Random(seed), defaultdict[str, list[bool]](list)
    names = sorted({name for example in examples for name in SHAPES["name"][1].findall(example.claim)})
    for example in examples:
        approved, alone = rulings(example.claim, example.source, APPROVED, None)
        if not example.supported:
            rows["no model: an unsupported claim is flagged"].append(alone.verdict != "supported")
            continue
        rows["no model: a supported claim is kept"].append(alone.verdict == "supported")
        rows["approved: a supported claim is kept"].append(approved.verdict == "supported")
        rows["approved: a supported claim is called unrelated"].append(UNRELATED in approved.reasons)
        other = chance.choice([other for other in examples if other.group != example.group])
        approved, derived = rulings(example.claim, other.source, APPROVED, DERIVED)
        rows["approved: on another page it is flagged"].append(approved.verdict == "weak")
        rows["derived: on another page it is flagged"].append(derived.verdict == "weak")
        for kind, origin, claim in alter(example, names, chance):
            approved, derived = rulings(claim, example.source, APPROVED, DERIVED)
            rows[f"approved: a value {origin} is flagged"].append(approved.verdict == "weak")
            if kind == "figure" and origin == "not on the page":
                rows["derived: an invented figure is flagged"].append(derived.verdict == "weak")
    return rows


def print_scaling(examples: list[Example]) -> None:
    """The findings grow with the report, and every other sentence cites none, so code has to look for one."""

    def seconds(count: int) -> float:
        pages = [Page(f"https://bench.example/{n}", "Page", one.source[:400]) for n, one in enumerate(examples[:count])]
        findings = {number: verbatim(cut(page)[0]) for number, page in enumerate(pages, 1)}
        report = "\n\n".join(f"{one.claim} {f'[F{n}]' * (n % 2)}" for n, one in enumerate(examples[:count], 1))

        def run(text: str) -> object:
            cached_check.cache_clear()
            SHORT_TEXTS.cache_clear()
            draft = read_draft(text, findings.values())
            return cite(draft, rule_on(draft.statements, [APPROVED] * len(draft.statements), findings))

        return cpu_seconds(run, report)

    small, large = seconds(100), seconds(1000)
    print(f"citing 100 claims: {small * 1000:.0f} ms of CPU; 1,000: {large / small:.1f}x that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sets = load_sets(arguments.data)
    for name in ("WiCE", "ExpertQA"):
        print(name)
        for row, results in sorted(measure(sets[name], arguments.seed).items()):
            print(f"  {row:56} {sum(results) / len(results):6.1%} of {len(results)}")
    print_scaling(random.Random(0).sample(sets["factcheck"], 1000))


if __name__ == "__main__":
    main()
