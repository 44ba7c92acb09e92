"""How a text is cut into passages."""

import random
import textwrap

import pytest

from fanfold.evidence.cutting import Layout
from fanfold.evidence.passages import Page, cut, cut_page
from fanfold.nodes.listing import list_passages

SENTENCES = [
    f"In year {n} the ferry called at Bodø, Tromsø and Alta, as the Harbour Board had asked." for n in range(60)
]
PROSE = " ".join(SENTENCES[:5])


def passages(text, **traits):
    return cut(Page("file:///docs/a", "A", text, **traits))


def holding(words, text, **traits):
    (found,) = [passage for passage in passages(text, **traits) if words in passage["text"]]
    return found


@pytest.mark.parametrize("width", [30, 55, 72, 100])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n    "])
def test_wrapped_prose_is_cut_between_sentences(width, line_end):
    found = passages(line_end.join(textwrap.wrap(" ".join(SENTENCES), width)))
    assert len(found) > 5
    assert all(one["text"].startswith("In") and one["text"].endswith("asked.") for one in found)


@pytest.mark.parametrize(
    "heading",
    [
        lambda name, level: f"{'#' * level} {name}",
        lambda name, level: f"{name}\n{'=-'[level - 1] * len(name)}",
        lambda name, level: f"{name}\n{'~' * len(name)}" if level == 2 else f"{'~' * 9}\n{name}\n{'~' * 9}",
    ],
)
def test_a_passage_knows_the_headings_above_it(heading):
    parts = [heading("Ideas", 1), heading("Macros", 2), PROSE, heading("Hooks", 2), "It was rejected."]
    text = "\n\n".join([*parts, heading("Plan", 1), "It is kept."])
    rejected = holding("rejected", text)
    assert (rejected["headings"], holding("kept", text)["headings"]) == (["Ideas", "Hooks"], ["Plan"])
    assert list_passages([("[P1]", rejected)]).endswith("§ Ideas > Hooks\n[P1] It was rejected.")


def test_a_comment_in_a_script_is_no_heading():
    text = f"{PROSE}\n\n```sh\n\n## Stop it\n\nstop\n```\n\nThen:\n# start it\nstart\n\n{PROSE}"
    assert not any("headings" in passage for passage in passages(text))


@pytest.mark.parametrize("row", ["| Quay {n} | {n},200 | 3.{n} |", "Quay {n} $ {n},200 (3.{n})"])
def test_a_table_comes_whole_with_its_unit_and_its_note(row):
    rows = [row.format(n=n) for n in range(50)]
    if "|" not in row:
        rows[20:20] = ["", "Northern quays:"]
    table = "\n".join(["Fees (£ thousands)", "", *rows, "", "Fees exclude tax."])
    assert table in holding("Quay 7 ", f"{PROSE}\n\n{PROSE}\n\n{table}")["text"]


def test_each_part_of_a_long_table_repeats_its_header_and_is_cited_by_its_own_lines():
    header = "In £ thousands\n\n| Quay | Fee |\n|---|---|"
    text = "\n".join([header, *(f"| Quay number {n} | {n * 7} |" for n in range(900))])
    found = passages(text, lines_kept=True)
    assert len(found) > 5 and all(one["text"].startswith(header) for one in found)
    first, last = found[3]["lines"]
    assert found[3]["text"].splitlines()[4:] == text.splitlines()[first - 1 : last]


@pytest.mark.parametrize("block", ["Run this:\n\n```sh\n{}\n```", "Run this::\n\n{}"])
def test_a_listing_stays_whole_with_the_words_that_announce_it(block):
    listing = block.format("\n\n".join(f"    step {n} --now. Next" for n in range(50)))
    assert listing in holding("step 7 ", f"{PROSE}\n\n{listing}\n\n{PROSE}")["text"]


def test_source_code_is_cut_into_definitions_under_their_class():
    body = "\n\n".join(f"        total += {n} * fare_of_the_day(harbour, ferry)" for n in range(8))
    methods = [f"    @cached\n    def fare_{n}(self):\n{body}" for n in range(12)]
    text = "import os\n\n\nclass Fares:\n" + "\n\n".join(methods)
    found = holding("def fare_5(", text, code=True, lines_kept=True)
    assert (found["text"], found["headings"], found["code"]) == (methods[5], ["class Fares:"], True)
    assert "\n".join(text.splitlines()[found["lines"][0] - 1 : found["lines"][1]]) == methods[5]


def test_headings_carry_over_pages_and_a_scanned_page_says_so():
    first, second = passages("## Fees\n\nThey rose.\f\fThey fell.", ocr_pages=(3,))
    assert (first["page"], "ocr" in first) == (1, False)
    assert (second["page"], second["headings"], second["ocr"]) == (3, ["Fees"], True)


PARTS = ["# Top", "## Sub", "Rule\n====", "```", "~~~~", "| a | 1 |", "|---|", "x 1 2", "It is::", "  in", "", "\f"]
PARTS += [PROSE, "渡轮每天往返两次。" * 40, "word " * 400, "=== ===", "\t", "}"]


@pytest.mark.parametrize("code", [False, True])
def test_any_text_is_given_out_once_in_order_and_survives_storing(code):
    draw = random.Random(1)
    for _ in range(300):
        text = "\n".join(draw.choices(PARTS, k=draw.randrange(25)))
        layout = cut_page(Page("", "A", text, code=code)).layout
        assert "".join("".join(text[piece.start : piece.end] for piece in layout.pieces).split()) == "".join(
            text.split()
        )
        assert all(piece.line == text.count("\n", 0, piece.start) + 1 for piece in layout.pieces)
        restored = Layout.restored(text, layout.stored())
        assert list(map(restored.text_of, restored.pieces)) == list(map(layout.text_of, layout.pieces))
