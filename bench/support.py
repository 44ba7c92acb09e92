"""How well the support check agrees with people's labels, and how fast it is.

    python -m bench.support DATA

"Shipped" uses the weights in the package, which were fitted on all of WiCE and factcheck. "Cross-validated" refits them
five times and scores each claim with weights that never saw it. ExpertQA is never fitted on.
"""

import argparse
import math
import re
import statistics
import time
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from fanfold.evidence.support import check_support
from fanfold.evidence.support.check import compare
from fanfold.evidence.support.document import PAGES, SHORT_TEXTS
from fanfold.evidence.support.scoring import Features, measure

from .support_data import Example, load_sets

FITTED_SETS = ("WiCE", "factcheck")
FOLDS = 5
PAGE_WORDS = 1000


class Row(NamedTuple):
    dataset: str
    fold: int
    label: bool
    inputs: tuple[float, ...]
    """The features, and 1 for the bias."""
    scored: bool
    """False where a mismatch or another language decides, whatever the weights."""
    shipped: bool


def to_row(dataset: str, example: Example) -> Row:
    comparison = compare(example.claim, example.source)
    return Row(
        dataset,
        fold=zlib.crc32(example.group.encode()) % FOLDS,
        label=example.supported,
        inputs=(*measure(comparison.alignment, comparison.facts), 1.0),
        scored=comparison.same_language and not comparison.mismatches and bool(comparison.alignment.evidence),
        shipped=check_support(example.claim, example.source).supported,
    )


def fit(rows: list[Row]) -> list[float]:
    """Logistic regression by gradient descent with momentum; each label of each set weighs the same."""
    sizes = Counter((row.dataset, row.label) for row in rows)
    shares: dict[tuple[tuple[float, ...], bool], float] = {}
    for row in rows:
        if row.scored and row.dataset in FITTED_SETS:
            shares[row.inputs, row.label] = shares.get((row.inputs, row.label), 0) + 1 / sizes[row.dataset, row.label]
    weights = [0.0] * len(rows[0].inputs)
    velocity = list(weights)
    for _ in range(300):
        errors = [(x, share * (label - 1 / (1 + math.exp(-dot(weights, x))))) for (x, label), share in shares.items()]
        velocity = [0.9 * speed + sum(error * x[at] for x, error in errors) for at, speed in enumerate(velocity)]
        weights = [weight + speed for weight, speed in zip(weights, velocity, strict=True)]
    return weights


def dot(weights: list[float], inputs: tuple[float, ...]) -> float:
    return sum(weight * value for weight, value in zip(weights, inputs, strict=True))


def recalls(outcomes: list[tuple[bool, bool]]) -> tuple[float, float]:
    """Of (label, verdict) pairs: the share of supported claims accepted, and of the others refused."""
    return (
        statistics.fmean(verdict for label, verdict in outcomes if label),
        statistics.fmean(not verdict for label, verdict in outcomes if not label),
    )


def report_accuracy(rows: list[Row]) -> None:
    by_fold = [fit([row for row in rows if row.fold != fold]) for fold in range(FOLDS)]
    print("set         pairs  cross-validated  shipped  accepts supported  refuses the rest")
    for dataset in dict.fromkeys(row.dataset for row in rows):
        own = [row for row in rows if row.dataset == dataset]
        held_out = recalls([(row.label, row.scored and dot(by_fold[row.fold], row.inputs) >= 0) for row in own])
        shipped = recalls([(row.label, row.shipped) for row in own])
        print(
            f"{dataset:10} {len(own):6} {statistics.fmean(held_out):16.1%} {statistics.fmean(shipped):8.1%}"
            f" {shipped[0]:18.1%} {shipped[1]:17.1%}"
        )
    fitted = zip((*Features._fields, "bias"), fit(rows), strict=True)
    print("fitted on everything:", ", ".join(f"{name}={weight:.2f}" for name, weight in fitted))


def report_speed(examples: list[Example]) -> None:
    unseen: list[float] = []
    cached: list[float] = []
    for example in examples:
        if page := re.match(rf"(?:\S+\s+){{{PAGE_WORDS}}}", example.source):
            PAGES.cache_clear()
            for timings in (unseen, cached):
                SHORT_TEXTS.cache_clear()
                started = time.process_time()
                check_support(example.claim, page[0])
                timings.append(1000 * (time.process_time() - started))
    print(
        f"mean CPU time a claim on {len(unseen)} pages cut to {PAGE_WORDS} words:"
        f" {statistics.fmean(unseen):.1f} ms on a new page, {statistics.fmean(cached):.1f} ms on a cached one"
    )


def report_scaling() -> None:
    """Sources that repeat one thing are the worst case for the patterns and for the alignment."""

    def seconds(unit: str, length: int) -> float:
        started = time.process_time()
        check_support('Marta Okafor of the WHO sold 12 vans in 2020, "more than ever".', unit * (length // len(unit)))
        return time.process_time() - started

    units = ("Marta Okafor sold 12 vans in May 2020. ", "1,", "1 ", "a", "Ab ", "](", "三", "\n", "'a ")
    small, large = (max(seconds(unit, length) for unit in units) for length in (50_000, 500_000))
    print(f"slowest repetitive source: {small:.2f} s for 50,000 characters, {large:.2f} s for 500,000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    sets = load_sets(parser.parse_args().data)
    report_accuracy([to_row(dataset, example) for dataset, examples in sets.items() for example in examples])
    report_speed(sets["WiCE"])
    report_scaling()


if __name__ == "__main__":
    main()
