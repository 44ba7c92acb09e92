import pytest

from fanfold.evidence.markdown import find_marks, split_claims


def sources(markdown):
    return [markdown[claim.start : claim.end] for claim in split_claims(markdown)]


def texts(markdown):
    return [claim.text for claim in split_claims(markdown)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okoye paid $3.50, e.g. for tea.", "It was cold."],
        ["Sales rose [F3].", "Costs fell. [F4, F12]", "Tax held.[F1][F2]", "Rent grew. [unsourced]"],
        ["Der Hafen wurde am 3. Mai 2021 eröffnet.", "Er ist der 2. Hafen und hat 1,25 Mio. Euro gekostet."],
        ["Порт открыт в 2021 г. по плану.", "Он большой."],
        ["Er feierte seinen 80. Geburtstag.", "Otevřeli jej 3. května 2021."],
        ["Havnen åpnet 3. mai 2021.", "Den kostet mye."],
        ["It is made in the U.S. [1]", "Sales rose."],
        ["Ito et al. [1] found no effect.", "Others did."],
        ["Sales rose.<sup>[1]</sup>", "Costs fell. **[2]**", "Tax held."],
        ["Sales rose [1].", "eBay fell."],
        ["**Sales rose.** [1]", "*Costs fell.*", "Tax held."],
        ["Run `a. B` first.", "Read [Part one. Basics](https://a.test/x_(y)) next."],
        ["It rose. [1] [weak: 42% is not there. Nor is \\[x\\]]", "It fell. [1][3] [derived]"],
        ["It rose. ([Survey](https://a.test))", "It fell. [Census](https://b.test)"],
        ["Fish &amp; chips cost more\\.", "Tea did not."],
    ],
)
def test_sentences_take_the_marks_that_trail_them(sentences):
    assert sources(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["产量上升。[1]", "她说：“很好。再来。”", "增长5%【2】。", "2021年下降。"],
        ["売上は増えた。", "費用は減った[F2]。", "AI が原因だ。"],
    ],
)
def test_chinese_and_japanese(sentences):
    assert sources("".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**Sales** of `x_y` [rose](https://a.test) ~~a lot~~ [F1].", "Sales of x_y rose a lot."),
        ("It rose ([1], [2]) in May. [weak: no]", "It rose in May."),
        ("2 * 3 &lt; 7 \\[sic\\]![chart](a.png)", "2 * 3 < 7 [sic]"),
        ("**注意：**产量上升。", "注意：产量上升。"),
        ("- [x] It shipped.", "It shipped."),
        ("It fell. [Prices rose by half that year.](https://a.test)", "Prices rose by half that year."),
    ],
)
def test_text_is_plain(markdown, text):
    assert texts(markdown)[-1] == text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_offsets_reach_into_containers(newline):
    markdown = "> 1. One is\n>    wrapped. Two.\n>\t- Three.\n\n- Four  \n  Five\n".replace("\n", newline)
    assert sources(markdown) == [f"One is{newline}>    wrapped.", "Two.", "Three.", "Four", "Five"]
    assert texts(markdown)[0] == "One is wrapped."


def test_a_row_is_one_claim_read_with_its_headers():
    markdown = "| City | Note | Size |\n|---|---|---|\n| Oslo | a \\| b. Cold. | 7 [F1] |\n| Rome | | |\n| - | - | - |"
    assert sources(markdown) == ["Oslo | a \\| b. Cold. | 7 [F1]", "Rome"]
    assert texts(markdown) == ["City: Oslo; Note: a | b. Cold.; Size: 7", "City: Rome"]


def test_headings_code_and_references_give_no_spans():
    markdown = (
        "\ufeff# Up.\n\nSet.\n===\n```\nIt fell.\n```\n\n    Code.\n\n$$ x $$\n\nReal.\n\n## Sources\n[1] A survey."
    )
    assert sources(markdown) == ["Real."]


def test_a_very_long_paragraph_loses_no_boundary():
    assert texts("Dr. Ng sold 3.5 tons. " * 600) == ["Dr. Ng sold 3.5 tons."] * 600


def test_very_deep_nesting_hides_no_claim():
    assert "It rose." in texts(">" * 200 + " It rose.")[0]


@pytest.mark.parametrize(
    "markdown",
    [
        "What drives the price?",
        "The main causes are:",
        "**Market overview**",
        "**2. Outlook for 2030**",
        "This report covers prices and supply.",
        "本报告将介绍市场概况。",
    ],
)
def test_what_claims_nothing(markdown):
    assert [claim.factual for claim in split_claims(markdown)] == [False]


@pytest.mark.parametrize(
    "markdown",
    [
        "Prices fell 40% in these markets:",
        "The mill closed in 1998 for these reasons:",
        "Cheap imports are driving small growers out of the northern market:",
        "**Acme went bankrupt**",
        "**Tea is dear.**",
        "This report finds that tea is dear.",
        "This report covers Acme, which is insolvent.",
        "The report covers three mills.",
        "The causes are [F1]:",
        "Cheap tea",
    ],
)
def test_a_claim_does_not_escape_by_its_form(markdown):
    assert [claim.factual for claim in split_claims(markdown)] == [True]


@pytest.mark.parametrize(
    ("mark", "labels"),
    [
        ("[1]", ["1"]),
        ("[1, 2]", ["1", "2"]),
        ("[1-3; 7]", ["1", "2", "3", "7"]),
        ("[1-999]", ["1", "999"]),
        ("[^1]", ["1"]),
        ("[^tea]", ["tea"]),
        ("【1，２】", ["1", "2"]),
        ("【4†source】", ["4"]),
        ("[F3, f12]", ["F3", "F12"]),
        ("[F3–F5]", ["F3", "F4", "F5"]),
        ("[[1]](https://a.test)", ["1"]),
        ("[\\[1\\]](https://a.test)", ["1"]),
        ("[1](https://a.test)", ["1"]),
        ("[unsourced]", []),
    ],
)
def test_marks(mark, labels):
    markdown = f"> Intro\r\n> text {mark} more."
    assert [(markdown[m.start : m.end], m.labels) for m in find_marks(markdown)] == [(mark, labels)]


@pytest.mark.parametrize("markdown", ["`a[1]`", "```\n[1]\n```", "\\[1\\]", "[2024]", "[0, 1]", "[a](x/[1])", "[sic]"])
def test_not_marks(markdown):
    assert find_marks(markdown) == []


def test_adjacent_marks_stay_apart_when_they_are_defined():
    markdown = "It rose [1][2][3].\n\n[1]: https://a.test\n[2]: https://b.test\n[3]: https://c.test"
    assert [mark.labels for mark in find_marks(markdown)] == [["1"], ["2"], ["3"]]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("It carries [350](a.md) people.", "It carries 350 people."),
        ("It weighs 10<sup>6</sup> kg.", "It weighs 10⁶ kg."),
        ("It costs $[45](a.md).", "It costs $45."),
        ("The island has [7](g.md) ferries [6](a.md).", "The island has 7 ferries."),
        ("The island has [1](g.md) ferry.", "The island has 1 ferry."),
        ("It runs [7](g.md) ferries [5](a.md).", "It runs 7 ferries."),
        ("It rose [1](g.md)% [2](a.md).", "It rose 1%."),
        ("Ito [1](g.md) counts [2](g.md) ferries.", "Ito counts 2 ferries."),
        ("It costs $[2](g.md) [1](a.md).", "It costs $2."),
        ("The ferry [1](a.md) sails daily [2](b.md).", "The ferry sails daily."),
        ("It is old [1](a.md) and slow [3](b.md) in winter.", "It is old and slow in winter."),
        ("One study [4](a.md) found it [2](b.md).", "One study found it."),
        ("Ito [1](a.md) found it.", "Ito found it."),
        ("Ito [44](a.md) found it [45](b.md).", "Ito found it."),
        ("It sails.[350](a.md)", "It sails."),
        ("It sails [1, p. 2] daily [2, pp. 3-5].", "It sails daily."),
        ("> [!NOTE]\n> It sails. [1]", "It sails."),
    ],
)
def test_a_claim_keeps_its_figures_and_loses_its_marks(markdown, text):
    assert texts(markdown) == [text]


@pytest.mark.parametrize("opening", ["Non-U.S.", "Ex-U.K.", "Non-E.U."])
def test_no_claim_ends_between_initials(opening):
    sentence = f"{opening} customers gave 41% of revenue."
    assert [span.text for span in split_claims(f"Sales rose. {sentence}")] == ["Sales rose.", sentence]
