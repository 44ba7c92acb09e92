"""Alters one figure, date or name in each supported claim, and counts how often the support check notices.

    python -m bench.support_alterations DATA [--seed N]

The patterns here are deliberately not the check's own, so what the check fails to see still gets altered.
"""

import argparse
import calendar
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fanfold.evidence.support import Support, check_support

from .support_data import Example, load_sets

MONTHS = list(calendar.month_name[1:])
NUMBER_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
SPELLINGS = [(word, str(value)) for value, word in enumerate(NUMBER_WORDS, 2)] + [(name, name[:3]) for name in MONTHS]
_MONTH = "|".join(MONTHS)
_YEAR = r"(?:1[5-9]|20)\d\d\b"
_NAME_WORD = rf"(?!(?:{_MONTH}|The|[A-Z][a-z]+day)\b)[A-Z][a-z]{{2,}}\b"
# A value is only ever replaced by one of the same shape.
SHAPES = {
    "number": ("figure", re.compile(rf"(?<![\w.,:/\[-])(?!{_YEAR})\d+(?:,\d{{3}})*(?:\.\d+)?(?![\w:/\]]|[.,]\d)")),
    "number word": ("figure", re.compile(rf"\b(?:{'|'.join(NUMBER_WORDS)})\b")),
    "year": ("date", re.compile(rf"\b{_YEAR}")),
    "month": ("date", re.compile(rf"\b(?:{_MONTH})\b")),
    "name": ("name", re.compile(rf"(?:(?<=[a-z,] )|^(?={_NAME_WORD} {_NAME_WORD})){_NAME_WORD}(?: {_NAME_WORD})*")),
}


class Alteration(NamedTuple):
    kind: str
    origin: str
    claim: str


def alter(example: Example, names: list[str], chance: random.Random) -> Iterator[Alteration]:
    """For each shape in the claim, one value that the page lacks and one taken from the page."""
    for shape, (kind, pattern) in SHAPES.items():
        if not (matches := list(pattern.finditer(example.claim))):
            continue
        old = chance.choice(matches)
        invented = _invent(shape, old[0], names, chance)
        candidates = {
            "not on the page": [value for value in invented if not _holds(example.source, value)],
            "from the page": sorted(set(pattern.findall(example.source))),
        }
        for origin, values in candidates.items():
            if fresh := [value for value in values if not any(_holds(example.claim, word) for word in value.split())]:
                claim = example.claim[: old.start()] + chance.choice(fresh) + example.claim[old.end() :]
                yield Alteration(kind, origin, claim)


def _invent(shape: str, old: str, names: list[str], chance: random.Random) -> list[str]:
    match shape:
        case "number":
            value, decimals = float(old.replace(",", "")), len(old.partition(".")[2])
            style = f"{',' if ',' in old else ''}.{decimals}f"
            return [format(max(value, 2) * factor, style) for factor in (0.5, 0.7, 0.8, 1.2, 1.3, 1.5, 2)]
        case "year":
            return [str(int(old) + shift) for shift in range(-5, 6)]
        case "name":
            return chance.sample(names, min(len(names), 10))
        case _:
            return MONTHS if shape == "month" else NUMBER_WORDS


def _holds(text: str, value: str) -> bool:
    """Whether the text has the value, counting "six" as 6 and "Sep" as September."""
    spellings = next((pair for pair in SPELLINGS if value in pair), (value,))
    return any(re.search(rf"\b{re.escape(spelling)}\b", text, re.IGNORECASE) for spelling in spellings)


def run(examples: list[Example], seed: int) -> dict[str, list[Support]]:
    chance = random.Random(seed)
    names = sorted({name for example in examples for name in SHAPES["name"][1].findall(example.claim)})
    results: dict[str, list[Support]] = defaultdict(list)
    for example in examples:
        if not example.supported:
            continue
        original = check_support(example.claim, example.source)
        results["unaltered"].append(original)
        for kind, origin, claim in alter(example, names, chance):
            result = check_support(claim, example.source)
            results[origin].append(result)
            results[f"{origin}: {kind}"].append(result)
            if not original.mismatches:
                results[f"{origin}: original passed"].append(result)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name, examples in load_sets(arguments.data).items():
        print(f"{name:36} claims  mismatch  not supported")
        for row, results in sorted(run(examples, arguments.seed).items()):
            mismatched = sum(bool(result.mismatches) for result in results) / len(results)
            refused = sum(not result.supported for result in results) / len(results)
            print(f"  {row:34} {len(results):6} {mismatched:9.1%} {refused:14.1%}")


if __name__ == "__main__":
    main()
