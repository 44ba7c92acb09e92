"""What code lets through when the judge approves everything, or is absent.

    python -m bench.verdicts DATA [--seed N]

Each claim is judged as `fanfold verify` judges it: on the passages that are chosen for it from its page. Only claims
that hold as they stand are altered, so that a flag is owed to the alteration.
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from fanfold.evidence.audit import select_passages
from fanfold.evidence.doubts import doubts_on
from fanfold.evidence.passages import Page, Passage, cut
from fanfold.evidence.statements import Statement
from fanfold.evidence.verdicts import FLAGGED, Judgement, weigh

from .support_alterations import SHAPES, alter
from .support_data import Example, load_sets

_SIX_WORDS = re.compile(r"(?<= )(?:[a-z]{2,} ){5}[a-z]{2,}(?= )")


@lru_cache(maxsize=2)
def passages_in(source: str) -> list[Passage]:
    return cut(Page("https://bench.example/", "Page", source))


def chosen_for(claim: str, source: str) -> list[Passage]:
    passages = passages_in(source)
    return [passages[place] for place in select_passages(passages, [claim])[0]] if passages else []


def passes(claim: str, source: str) -> dict[str, bool]:
    """Whether the claim goes unflagged under each kind of judge."""
    statement, chosen = Statement(claim, [1]), chosen_for(claim, source)
    excuses = dict.fromkeys(doubts_on(statement, chosen), "the passage has it")
    judges = {
        "approves": Judgement("supported"),
        "derives": Judgement("derived"),
        "advises": Judgement("advice"),
        "excuses": Judgement("supported", answers=excuses),
        "absent": None,
    }
    rulings = {name: weigh(statement, judgement, chosen) for name, judgement in judges.items()}
    return {name: not ruling or ruling.verdict not in FLAGGED for name, ruling in rulings.items()}


def with_quotations(example: Example, chance: random.Random) -> Iterator[tuple[str, str]]:
    """The claim, and after it six words from its passages in quotation marks: as they are, and with one replaced."""
    text = "\n".join(passage["text"] for passage in chosen_for(example.claim, example.source))
    if not (runs := _SIX_WORDS.findall(text)):
        return
    words, place = chance.choice(runs).split(), chance.randrange(6)
    other = chance.choice(sorted({word for run in runs for word in run.split()} - {words[place]}))
    for row, quoted in (("true", words), ("altered", [*words[:place], other, *words[place + 1 :]])):
        yield f"quotation, {row}", f'{example.claim.rstrip(". ")}: "{" ".join(quoted)}".'


def measure(examples: list[Example], seed: int) -> dict[str, list[dict[str, bool]]]:
    chance, rows = random.Random(seed), defaultdict[str, list[dict[str, bool]]](list)
    names = sorted({name for example in examples for name in SHAPES["name"][1].findall(example.claim)})
    for example in examples:
        original = passes(example.claim, example.source)
        rows["as labelled: supported" if example.supported else "as labelled: not supported"].append(original)
        if not (example.supported and original["approves"]):
            continue
        altered = [(f"{kind}, {origin}", claim) for kind, origin, claim in alter(example, names, chance)]
        for row, claim in (*altered, *with_quotations(example, chance)):
            rows[row].append(passes(claim, example.source))
        other = chance.choice([other for other in examples if other.group != example.group])
        rows["on another claim's page"].append(passes(example.claim, other.source))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sets = load_sets(arguments.data)
    for name in ("WiCE", "ExpertQA"):
        print(f"{name}: the share that passes with no flag")
        for row, results in sorted(measure(sets[name], arguments.seed).items()):
            shares = (f"{judge} {sum(one[judge] for one in results) / len(results):6.1%}" for judge in results[0])
            print(f"  {row:28} {len(results):4}", *shares, sep="  ", flush=True)


if __name__ == "__main__":
    main()
