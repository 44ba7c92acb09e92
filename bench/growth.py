"""How CPU time grows with the input, for inputs that are large or absurd.

    python -m bench.growth
    python -m bench.growth --fuzz PATTERNS [--seed N] [--parser NAME]...

Fuzzing gives each parser random patterns of repeated syntax, and lists those that raise or that grow too fast.
"""

import argparse
import random
import resource
import time
from collections.abc import Callable
from typing import TypeVar

from fanfold.evidence.support import check_support

from . import growth_inputs as inputs

T = TypeVar("T")

CASES: list[tuple[str, Callable[[int], object], int]] = [
    ("blank lines in a page", inputs.blank_lines, 75_000),
    ("figures in a sentence, at the limit and past it", inputs.figures_in_one_sentence, 100),
    ("figures in a sentence", inputs.figures_in_one_sentence, 550),
    ("claims and findings", inputs.citing, 100),
    ("claims and findings", inputs.citing, 1_000),
    ("rows, for two claims in verify", inputs.claims_against_a_table, 32_000),
    ("rows, given whole to check_support", lambda rows: check_support("Part 9 cost 12.", inputs.table(rows)), 3_200),
]
_SIZES = [1_000 * 3**step for step in range(7)]
# Three times the text takes three times as long if all is well, and nine times if the work is quadratic.
_TOO_FAST = 5
_TELLING_SECONDS = 0.06


def cpu_seconds(work: Callable[[T], object], given: T) -> float:
    inputs.forget()
    start = time.process_time()
    work(given)
    return time.process_time() - start


def print_cases() -> None:
    for name, work, size in CASES:
        small, large = min(cpu_seconds(work, size) for _ in range(3)), cpu_seconds(work, 10 * size)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{size:7,} {name:48} {small:6.3f} s; ten times as many {large:6.3f} s, {large / small:4.1f}x; {peak} MB")


def outgrows(parse: Callable[[str], object], pattern: inputs.Pattern) -> str | None:
    """The text grows until its time tells. One fast step may be noise, so it takes a second."""
    before, fast_steps = cpu_seconds(parse, pattern.text(_SIZES[0])), 0
    for size in _SIZES[1:]:
        seconds = cpu_seconds(parse, text := pattern.text(size))
        if seconds > _TELLING_SECONDS:
            if seconds < _TOO_FAST * before:
                return None
            if (fast_steps := fast_steps + 1) == 2:
                return f"{len(text):,} characters take {seconds:.1f} s, {seconds / before:.0f} times a third of them"
        before = seconds
    return None


def fuzz(patterns: int, seed: int, names: list[str]) -> None:
    chance, faults = random.Random(seed), 0
    for pattern in (inputs.pattern(chance) for _ in range(patterns)):
        for name in names:
            try:
                fault = outgrows(inputs.PARSERS[name], pattern)
            except Exception as error:  # noqa: BLE001
                fault = repr(error)
            if fault:
                faults += 1
                print(f"{name}, {pattern}: {fault}", flush=True)
    print(f"{faults} faults in {patterns} patterns for each of {', '.join(names)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fuzz", type=int, metavar="PATTERNS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--parser", action="append", choices=inputs.PARSERS)
    arguments = parser.parse_args()
    if arguments.fuzz:
        fuzz(arguments.fuzz, arguments.seed, arguments.parser or [*inputs.PARSERS])
    else:
        print_cases()


if __name__ == "__main__":
    main()
