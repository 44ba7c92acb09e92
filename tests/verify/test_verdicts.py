"""What the citation model says, and what code makes of it."""

import pytest

from fanfold.evidence.arithmetic import miscalculates
from fanfold.evidence.citing import cite
from fanfold.evidence.drafts import read_draft
from fanfold.evidence.findings import checked_finding, verbatim
from fanfold.evidence.passages import Page, cut
from fanfold.evidence.verdicts import Judgement, Record, rule_on

UNRELATED = "almost none of its wording is in the source"
PAGES = [
    Page("https://ferry.example/", "Ferry", "The ferry Solveig carries 310 passengers on each crossing."),
    Page("https://launch.example/", "Launch", "The launch Ingrid carries 40 passengers and was built in 1954."),
    Page("https://light.example/", "Lighthouse", "The lighthouse was lit in 1871 and stands 42 metres tall."),
    Page("https://www.reuters.example/a", "Fares", "Ticket revenue reached $42 million in 2023."),
    Page("https://zh.example/", "渡轮", "这艘渡轮每次航行可搭载310名乘客。"),
    Page("https://ja.example/", "灯台", "灯台は1871年に点灯され、高さは42メートルです。"),
    Page("https://games.example/", "Games", "Senet was played in Ancient Egypt on a board of 30 squares."),
]
FINDINGS = {number: verbatim(cut(page)[0]) for number, page in enumerate(PAGES, 1)}
RIVAL = verbatim(cut(Page("https://blog.example/", "Blog", PAGES[0].text.replace("310", "280")))[0])
APPROVED, DERIVED, ADVICE, NO_CLAIM, SILENT = map(Judgement, ("supported", "derived", "advice", "no_claim", None))


def cited(report, judgement, findings=FINDINGS, question=""):
    draft = read_draft(report, findings.values())
    judgements = [judgement if statement.factual else None for statement in draft.statements]
    return cite(draft, rule_on(draft.statements, judgements, findings, question))


def claim(report, judgement, findings=FINDINGS):
    (only,) = cited(report, judgement, findings).claims
    return only


@pytest.mark.parametrize(
    "report",
    [
        "Each trip, the Solveig has room for 310 people. [F1]",
        "According to Reuters, ticket revenue reached $42 million. [F4]",
        "渡轮每次可搭载310名乘客。[F5]",
        "灯台の高さは42メートルです。[F6]",
        "The boat takes 310 people. [F5]",
        "The boat takes people across. [F5]",
        "Die Fähre befördert auf jeder Fahrt 310 Menschen und ist nicht groß. [F1]",
    ],
)
def test_an_approved_paraphrase_or_translation_is_supported(report):
    assert claim(report, APPROVED)["verdict"] == "supported"


@pytest.mark.parametrize("judgement", [APPROVED, DERIVED, NO_CLAIM, SILENT, None])
@pytest.mark.parametrize(
    ("report", "reason"),
    [
        ("Dragons nest on the northern cliffs. [F1]", UNRELATED),
        ("恐龙曾经统治地球。[F5]", UNRELATED),
        ("The ferry carries 999 passengers. [F1][F2]", "999"),
        ("The ferry Brunhilde carries 310 passengers. [F1]", "Brunhilde"),
        ("The lighthouse was lit in 1902. [F3]", "1902"),
        ('The ferry carries "a great many happy people". [F1]', "quotation"),
        ("The lighthouse was not lit in 1871. [F3]", ""),
        ("渡轮每次可搭载500名乘客。[F5]", "500"),
        ("灯台の高さは55メートルです。[F6]", "55"),
        ("The boat takes 500 people. [F5]", "500"),
    ],
)
def test_no_judgement_passes_what_code_can_fault_and_the_citation_stays(report, reason, judgement):
    found = claim(report, judgement)
    assert found["verdict"] == "weak"
    assert reason in "; ".join(found["reasons"])
    assert found["urls"]


def test_a_reader_sees_why_a_claim_is_weak():
    text = cited("The ferry is painted red. [F1]", Judgement("weak", reason="no colour [is](//given)")).text
    assert text == r"The ferry is painted red. [1] [weak: no colour \[is\](//given)]"


@pytest.mark.parametrize(
    ("report", "working"),
    [
        ("Together the two boats carry 350 passengers. [F1][F2]", ["350 = 310 + 40"]),
        ("The Solveig carries 270 more passengers than the Ingrid. [F1][F2]", ["270 = 310 − 40"]),
        ("The ferry carries nearly 8 times as many passengers as the launch. [F1][F2]", ["8 = 310 ÷ 40"]),
        ("The launch carries 13% as many passengers as the ferry. [F1][F2]", ["13% = 40 ÷ 310"]),
        ("The launch was built 83 years after the lighthouse was lit. [F2][F3]", ["83 years = 1954 − 1871"]),
        ("The ferry is by far the larger vessel. [F1][F2]", []),
        ("The ferry carries 310 passengers, against 40 for the launch. [F1][F2]", []),
        ("两艘船合计可搭载350名乘客。[F5][F2]", ["350 = 310 + 40"]),
    ],
)
def test_sound_analysis_is_derived_and_shows_its_working(report, working):
    found = claim(report, DERIVED)
    assert (found["verdict"], found["reasons"]) == ("derived", working)
    assert len(found["urls"]) == 2


def test_a_wrong_sum_is_weak_and_a_right_one_is_never_plain_supported():
    assert claim("Together the boats carry 360 passengers. [F1][F2]", DERIVED)["verdict"] == "weak"
    assert claim("Together the boats carry 350 passengers. [F1][F2]", APPROVED)["verdict"] == "weak"


def test_among_many_figures_a_chance_sum_is_no_derivation():
    table = "The ferry has 12 cabins, 30 beds, 7 decks, 19 boats and 55 crew."
    findings = {1: verbatim(cut(Page("https://ferry.example/", "Ferry", table))[0])}
    assert claim("The ferry has 42 cabins. [F1]", DERIVED, findings)["verdict"] == "weak"
    assert claim("The ferry has 18 more beds than cabins. [F1]", DERIVED, findings)["verdict"] == "derived"


def test_a_conclusion_without_premises_is_unsourced():
    assert claim("The island is therefore well served.", DERIVED)["verdict"] == "unsourced"


@pytest.mark.parametrize(
    "sentence",
    [
        "No figure for 2024 was found.",
        "The sources do not say who owns the Solveig.",
        "Several factors matter.",
        "未找到2024年的数据。",
        "Dazu wurde nichts gefunden, und es ist nicht bekannt.",
    ],
)
def test_a_sentence_that_claims_nothing_is_left_alone(sentence):
    assert vars(cited(sentence, NO_CLAIM, question="How many sailed in 2024?")) == {
        "text": sentence,
        "claims": [],
        "sources": [],
    }


@pytest.mark.parametrize("judgement", [ADVICE, NO_CLAIM])
@pytest.mark.parametrize(
    "sentence",
    [
        "The following year, 1902, saw a great fire.",
        "The cause of the 45% fall is unknown.",
        'The mayor called it "a triumph of the age".',
    ],
)
def test_an_invented_figure_date_or_quotation_cannot_be_passed_off_as_no_claim(sentence, judgement):
    assert claim(sentence, judgement)["verdict"] == "unsourced"


def test_advice_has_no_mark_and_borrows_no_citation():
    result = cited("Book the ferry Solveig early.", ADVICE)
    assert (result.text, result.claims[0]["verdict"], result.sources) == ("Book the ferry Solveig early.", "advice", [])


def answering(report, verdict, answer):
    doubts = Record(FINDINGS).doubts(read_draft(report, []).statements[0])
    assert doubts
    return claim(report, Judgement(verdict, answers=dict.fromkeys(doubts, answer)))


def test_a_doubt_falls_when_the_judge_answers_it():
    assert answering("Allow 45 minutes to board.", "advice", "the writer's estimate")["verdict"] == "advice"
    assert answering("Two trips of the ferry take 620. [F1]", "derived", "310*2")["verdict"] == "derived"


def test_an_answer_that_miscalculates_is_no_answer():
    assert answering("Two trips of the ferry take 720. [F1]", "derived", "310*2")["verdict"] == "weak"


def test_code_alone_only_matches():
    assert claim(f"{PAGES[0].text} [F1]", None)["verdict"] == "matched"


def test_a_contradicted_claim_quotes_the_sentence_that_the_judge_points_to():
    page = Page("https://pep.example/", "Walrus", "Python-Version: 3.8\n\nThe operator was introduced to name values.")
    findings = {1: verbatim({**cut(page)[0], "text": page.text})}
    judgement = Judgement("contradicted", reason="it came in 3.8", pointer="python-version: 3.8")
    result = cited("The operator was introduced in Python 3.7. [F1]", judgement, findings)
    assert result.text.endswith("[1] [contradicted: it came in 3.8]")
    assert result.claims[0]["quotes"][0] == "Python-Version: 3.8"


@pytest.mark.parametrize(
    "correction",
    ["The ferry carries 555 passengers.", "- The ferry carries passengers.", "The ferry **carries passengers."],
)
def test_a_correction_that_invents_or_breaks_something_is_refused(correction):
    result = cited("The ferry carries 999 passengers. [F1]", Judgement("weak", reason="no", correction=correction))
    assert result.text == "The ferry carries 999 passengers. [1] [weak: no]"


def test_a_correction_brings_no_link_or_mark_of_its_own():
    judgement = Judgement("weak", correction="The [ferry](https://evil.example/) carries 310 passengers. [F7]")
    assert cited("The ferry carries 999 passengers. [F1]", judgement).text == "The ferry carries 310 passengers. [1]"


HEAD = "| Boat | Seats | Built | Note |\n|---|---|---|---|\n"


def test_a_cell_keeps_its_own_citation():
    result = cited(HEAD + "| Ingrid | 40 [F2] | 1954 [F2] | small |\n| Solveig [F1] | 310 | | large |", APPROVED)
    assert result.text == HEAD + "| Ingrid | 40 [1] | 1954 [1] | small |\n| Solveig [2] | 310 | | large |"
    assert result.claims[1]["text"] == "Boat: Ingrid; Built: 1954; Note: small"


@pytest.mark.parametrize(("correction", "row"), [("| Ingrid | 40 | | x |", "40 [1]"), ("Ingrid | 40", "44 [1] [weak")])
def test_a_corrected_row_keeps_its_cells(correction, row):
    assert (
        f"| Ingrid | {row}" in cited(HEAD + "| Ingrid | 44 [F2] | | x |", Judgement("weak", correction=correction)).text
    )


@pytest.mark.parametrize(
    "report",
    [
        "## Fares rose 45%",
        "**Fares rose 45%**",
        "| Fares rose 45% | Why |\n|---|---|",
        "Intro?\n\n    The fares of the ferry rose 45% last year.\n",
    ],
)
def test_a_fact_is_a_claim_wherever_it_stands(report):
    assert claim(report, None)["verdict"] == "unsourced"


def test_a_heading_or_code_is_a_claim_when_the_judge_says_so():
    draft = read_draft("## Ferry sunk\n\n1. Run:\n   ```\n   ferry --sink\n   ```\n2. Wait?", [])
    judgements = [Judgement("weak", [1], "no") if one.kind != "sentence" else None for one in draft.statements]
    text = cite(draft, rule_on(draft.statements, judgements, FINDINGS)).text
    assert text == "## Ferry sunk [1] [weak: no]\n\n1. Run:\n   ```\n   ferry --sink\n   ```\n   [weak: no]\n\n2. Wait?"


def test_a_sentence_is_not_split_at_its_inline_code():
    report = "Call `a. B()` or `x? Y` first. `then` wait."
    assert [one.markdown for one in read_draft(report, []).statements] == [
        "Call `a. B()` or `x? Y` first.",
        "`then` wait.",
    ]


def test_quotes_are_few_whole_sentences_whatever_the_line_breaks():
    text = (
        "The harbour is deep. The passenger ferry that was ordered by the council of the island of\n"
        "Tarnby carries 310 passengers. It is red. It is old. It is slow. It is dear."
    )
    findings = {1: verbatim({**FINDINGS[1]["passages"][0], "text": text})}
    found = claim("The red, old, slow, dear ferry of Tarnby carries 310 passengers. [F1]", APPROVED, findings)
    assert found["quotes"][0] == text[text.index("The passenger") : text.index(" It is red")]
    assert len(found["quotes"]) <= 3


@pytest.mark.parametrize(("written", "verdict"), [("50 µg", "matched"), ("50 mcg", "matched"), ("50 g", "weak")])
def test_a_microgram_is_no_gram(written, verdict):
    findings = {1: verbatim(cut(Page("https://a.example/", "Dose", "The daily dose for adults is 50 μg."))[0])}
    assert claim(f"The daily dose for adults is {written}. [F1]", None, findings)["verdict"] == verdict


def test_across_languages_code_alone_neither_approves_nor_strips():
    found = claim("The prison holds 310 inmates. [F5]", None)
    assert (found["verdict"], found["urls"]) == ("weak", ["https://zh.example/"])
    assert "another language" in found["reasons"][0]
    assert claim("The prison holds 310 inmates.", None, {5: FINDINGS[5]})["verdict"] == "unsourced"


def test_ids_that_the_model_invents_fall_back_to_the_writers():
    assert claim("The boat has room for 310 passengers. [F1]", Judgement("supported", [99]))["urls"] == [PAGES[0].url]


@pytest.mark.parametrize(
    ("marks", "judgement"),
    [
        ("[F1]", Judgement("supported", disputed_by=[8])),
        ("[F1][F8]", Judgement("supported", disputed_by=[8])),
    ],
)
def test_sources_that_disagree_are_both_shown(marks, judgement):
    found = claim(f"{PAGES[0].text} {marks}", judgement, {**FINDINGS, 8: RIVAL})
    assert (found["verdict"], found["reasons"]) == ("weak", ["the sources disagree"])
    assert found["quotes"] == [PAGES[0].text, RIVAL["quote"]]


def test_a_report_that_gives_both_sides_is_not_flagged():
    result = cited(f"{PAGES[0].text} [F1] {RIVAL['quote']} [F8]", APPROVED, {**FINDINGS, 8: RIVAL})
    assert [found["verdict"] for found in result.claims] == ["supported", "supported"]


@pytest.mark.parametrize(
    ("head", "row", "verdict"),
    [
        ("Name | Place of Origin | Board Size", "Senet | Ancient Egypt | 30 squares [F7]", "supported"),
        ("Name | Origin | Age", "Senet | Ancient Egypt | Not found [F7]", "supported"),
        ("Name | Origin | Rated", "Senet | Ancient Egypt | Yes [F7]", "supported"),
        ("Name | Origin | Board", "Senet | Ancient Persia | 30 squares [F7]", "weak"),
        ("Name | Origin | Board", "Senet | Persia | 30 squares [F7]", "weak"),
        ("Name | Origin | Board", "Senet [F7] | Ancient Egypt | 64 squares", "weak"),
        ("Item | 2023 ($ million)", "Ticket revenue | 42 [F4]", "supported"),
        ("Item | 2021 ($ million)", "Ticket revenue | 42 [F4]", "weak"),
        ("Item | 2023 ($ billion)", "Ticket revenue | 42 [F4]", "weak"),
    ],
)
def test_a_table_row_is_one_claim_and_its_headers_are_not_names(head, row, verdict):
    result = cited(f"| {head} |\n|{'---|' * (head.count('|') + 1)}\n| {row} |", APPROVED)
    assert [found["verdict"] for found in result.claims] == [verdict], result.text
    assert result.text.splitlines()[-1].count("|") == head.count("|") + 2


@pytest.mark.parametrize("statement", ["Dragons nest on the cliffs.", "The ferry carries 999 passengers."])
def test_a_finding_keeps_its_statement_and_quotes_the_passage(statement):
    passages = FINDINGS[1]["passages"]
    finding = checked_finding(statement, passages, passages)
    assert (finding["statement"], finding["quote"]) == (statement, PAGES[0].text)


def test_a_finding_in_another_language_stands():
    passages = FINDINGS[5]["passages"]
    assert checked_finding("The boat takes 310 people.", passages, passages)["statement"].startswith("The boat")


def test_sentences_in_a_row_from_one_source_are_marked_once():
    seats, built, ferry = "The launch carries 40 passengers.", "It was built in 1954.", PAGES[0].text
    result = cited(f"{seats} [F2] {built} [F2] {ferry} [F1]\n\n{ferry} [F1] The ferry has 99 decks. [F1]", APPROVED)
    assert result.text.startswith(f"{seats} {built} [1] {ferry} [2]\n\n{ferry} [2] The ferry has 99 decks. [2] [weak")
    assert all(found["quotes"] for found in result.claims)


def test_advice_may_use_a_figure_from_any_finding():
    report = "Board the ferry Solveig, which carries passengers on each crossing, for the 1871 view."
    doubts = Record(FINDINGS).doubts(read_draft(report, []).statements[0])
    assert claim(report, Judgement("advice", answers=dict.fromkeys(doubts, "")))["verdict"] == "advice"


def test_a_row_is_quoted_and_not_the_header_that_has_more_of_the_claims_words():
    text = "| Sales region | Units sold |\n|---|---|\n| North | 40 |\n| South | 55 |"
    findings = {1: verbatim({**FINDINGS[1]["passages"][0], "text": text})}
    assert claim("The South sales region sold 55 units. [F1]", APPROVED, findings)["quotes"] == ["| South | 55 |"]


def test_a_short_claim_in_the_users_language_is_not_doubted_for_its_wording():
    result = cited("Große Schiffe warten. [F1]", APPROVED, question="Wie viele Leute passen auf die Fähre?")
    assert result.claims[0]["verdict"] == "supported"


def test_a_label_with_a_number_in_its_name_is_no_claim_and_borrows_no_citation():
    assert cited(f"**Boeing 787.** {PAGES[0].text} [F1]", APPROVED).text == f"**Boeing 787.** {PAGES[0].text} [1]"


def test_a_cell_does_not_take_on_the_sources_of_a_sum_beside_it():
    report = "| Boat | Seats | With the ferry |\n|---|---|---|\n| Ingrid | 40 [F2] | 350 |"
    doubts = Record(FINDINGS).doubts(read_draft(report, []).statements[1])
    judgement = Judgement("derived", [1, 2], answers=dict.fromkeys(doubts, "310+40"))
    assert cited(report, judgement).text.endswith("| Ingrid | 40 [1] | 350 |")


def test_a_row_takes_the_passages_with_which_the_judge_met_a_doubt():
    report = "| Boat | Seats |\n|---|---|\n| The ferry | 310 [F2] |"
    doubts = Record(FINDINGS).doubts(read_draft(report, []).statements[1])
    assert doubts
    (claim,) = cited(report, Judgement("derived", [1], answers=dict.fromkeys(doubts, ""))).claims
    assert claim["verdict"] == "derived"


@pytest.mark.parametrize(
    "report", ["The ferry Maersk carries 310 passengers. [F1]", "The lighthouse was not lit in 1871. [F3]"]
)
def test_calling_a_cited_fact_advice_answers_no_doubt(report):
    assert claim(report, ADVICE)["verdict"] == "weak"


@pytest.mark.parametrize(("answer", "wrong"), [("455/665", False), ("2/3", False), ("330/665", True)])
def test_a_fraction_in_words_is_a_rough_figure(answer, wrong):
    assert miscalculates("two-thirds", answer) == wrong


@pytest.mark.parametrize(
    ("written", "sentence", "answer", "wrong"),
    [
        ("9%", "It grew 9%.", "4.13/3.80", False),
        ("8%", "It fell 8%.", "3.80/4.13", False),
        ("12%", "It grew 12%.", "4.13/3.80", True),
        ("60%", "That is nearly 60% of them.", "27/46", False),
        ("60%", "That is 60% of them.", "27/46", True),
    ],
)
def test_a_ratio_may_stand_for_a_change_and_a_hedge_allows_rounding(written, sentence, answer, wrong):
    assert miscalculates(written, answer, sentence) == wrong
