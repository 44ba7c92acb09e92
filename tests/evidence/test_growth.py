"""Work grows in step with the input. It is counted in calls; `bench.growth` times what happens inside one."""

import random
import sys

import pytest

from bench import growth_inputs as inputs
from fanfold.evidence.arithmetic import miscalculates
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.statements import Statement
from fanfold.evidence.support import check_support
from fanfold.evidence.verdicts import Judgement, weigh
from fanfold.llm import BadReply
from fanfold.llm.replies import split_json

TOO_LONG = "it has too many words or figures to be checked as one claim"


def calls(work, size):
    count = 0

    def counted(*_):
        nonlocal count
        count += 1

    inputs.forget()
    sys.setprofile(counted)
    try:
        work(size)
    finally:
        sys.setprofile(None)
    return count


def growth(work, size):
    """For four times the input: 4 is in step, and 16 is quadratic."""
    work(size)  # Patterns are compiled on first use.
    return calls(work, 4 * size) / calls(work, size)


def one_figure_in_every_row(rows):
    source = "| Item | 2023 |\n|---|---|\n" + "".join(f"| Part {row} | 12 |\n" for row in range(rows))
    check_support("The part cost 12 in 2023.", source)


def unclosed_brackets(count):
    with pytest.raises(BadReply):
        split_json('{"weak":' + "](" * count)


@pytest.mark.parametrize(
    ("work", "size"),
    [
        (inputs.blank_lines, 5_000),
        (inputs.figures_in_one_sentence, 110),
        (inputs.claims_against_a_table, 500),
        (inputs.citing, 20),
        (one_figure_in_every_row, 60),
        (unclosed_brackets, 200),
    ],
)
def test_large_inputs(work, size):
    assert growth(work, size) < 6


@pytest.mark.parametrize("name", [name for name in inputs.PARSERS if name != "claim"])
def test_repeated_syntax(name):
    chance = random.Random(name)
    for pattern in (inputs.pattern(chance) for _ in range(4)):
        assert growth(lambda size, pattern=pattern: inputs.PARSERS[name](pattern.text(size)), 400) < 8, pattern


@pytest.mark.parametrize("parts", [[str(100 + n) for n in range(101)], ["apples", "pears"] * 251, ["=" * 10_000, "8"]])
def test_a_claim_past_the_limit_holds_only_word_for_word(parts):
    claim = f"We counted {', '.join(parts)}."
    assert check_support(claim, f"It was a long day.\n\n{claim.replace(', ', ',  ')}").supported
    assert check_support(claim, claim.replace(f"{parts[-1]}.", "7.")).mismatches == [TOO_LONG]


def test_a_claim_at_the_limit_is_checked_figure_by_figure():
    claim = f"We counted {', '.join(str(100 + n) for n in range(100))}."
    assert check_support(claim, claim.replace("199", "7")).mismatches == ["the figure 199 is not in the source"]


@pytest.mark.parametrize("verdict", ["supported", "derived", "advice"])
def test_no_figure_passes_inside_a_claim_that_is_too_long(verdict):
    claim = f"We counted {', '.join(str(100 + n) for n in range(150))}."
    passages = cut(Page(inputs.URL, "Counts", claim.replace("249", "7")))
    ruling = weigh(Statement(claim, [1]), Judgement(verdict), passages)
    assert (ruling.verdict, ruling.reasons) == ("weak", [TOO_LONG])


@pytest.mark.parametrize("depth", [600, 5_000])
@pytest.mark.parametrize("ending", ["}", ",}"])
def test_a_reply_nested_too_deeply_is_a_bad_reply(depth, ending):
    with pytest.raises(BadReply):
        split_json('{"a":' + "[" * depth + "]" * depth + ending)


def test_endless_arithmetic_is_not_worked_out():
    assert miscalculates("5", "1+" * 50 + "1")
    assert not miscalculates("5", "1+" * 2_000 + "1")
