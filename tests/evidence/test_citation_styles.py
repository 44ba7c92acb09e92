"""Citations as products and style guides write them."""

import pytest

from fanfold.evidence.markdown import read_citations
from fanfold.nodes.verify.report import read_report

A, B = "https://a.test/x_y", "https://b.test/z"
NUMBERED = f"## Sources\n\n1. [Ferry]({A})\n2. [Quay]({B})"
EXPECTED = [("The ferry carries 310 passengers.", [A]), ("The quay opened in 1954.", [A, B])]


def cited(markdown):
    return [(claim.text, claim.urls + claim.unresolved) for claim in read_citations(read_report(markdown))]


def report(one, both, references=NUMBERED):
    return f"The ferry carries 310 passengers{one} The quay opened in 1954{both}\n\n{references}\n"


@pytest.mark.parametrize(
    ("one", "both"),
    [
        (" [cite: 1].", " [cite: 1, 2]."),
        (r" \[cite: 1\].", r" \[cite: 1, 2\]."),
        (". [cite_start][citation:1]", ".[citation:1][citation:2]"),
        (" [Source 1].", " [Source 1, Source 2]."),
        (" [Ref. 1].", " [refs 1-2]."),
        ("[doc1].", "[web:1][web:2]."),
        ("[^1^].", "[^1^][^2^]."),
        (" (Source 1).", " (Sources 1 and 2)."),
        (r".\[1\]", r".\[1\]\[2\]"),
        (r" \[1].", r" \[1\-2]."),
        (".<sup>1</sup>", ".<sup>1,2</sup>"),
        ("<sup>1</sup>.", "<sup>1</sup><sup>2</sup>."),
        (".¹", ".¹˒²"),
        ("¹.", "¹⁻²."),
        (".^1^", ".^1,2^"),
        (".1", ".1,2"),
        (" (1).", " (1, 2)."),
        ('.<sup><a href="#ref1">[1]</a></sup>', '.<a href="#ref1">[1]</a><a href="#ref2">[2]</a>'),
        (" [1].\ue200cite\ue202turn0search1\ue201", " [1, 2]. :contentReference[oaicite:0]{index=0}"),
    ],
)
def test_marks(one, both):
    assert cited(report(one, both)) == EXPECTED


@pytest.mark.parametrize(
    ("one", "both"),
    [
        (f' (<a href="{A}">Ferry</a>).', f" (<A HREF='{A}' target=_blank>Ferry</A>, <a href={B}>Quay</a>)."),
        (f'.<sup><a href="{A}">1</a></sup>', f'.<a href="{A}">[1]</a><a href="{B}">[2]</a>'),
        (f". [a.test]({A})", f". [a.test+1]({A}) [Source]({B})"),
        (f". [oai_citation:1‡Ferry]({A})", f". [[Ferry]]({A})[[Quay]]({B})"),
    ],
)
def test_links(one, both):
    assert cited(report(one, both, "")) == EXPECTED


@pytest.mark.parametrize(
    "references",
    [
        f"## Sources\n\n[1\\. Ferry]({A})\n\n[2\\. The quay is old.]({B})",
        f"[1\\. Ferry]({A})  \n[2\\. Quay]({B})",
        f"## Sources\n\n- [\\[1\\] Ferry]({A})\n- [\\[2\\] Quay]({B})",
        f"**References**\n\n\\[1\\] Ferry. https://a.test/x\\_y\n\n\\[2\\] Quay. <{B}>",
        f"#### **Works cited**\n\n1\\. Ferry, accessed May 3, 2025, [{A}]({A})  \n2\\. Quay, [{B}]({B})",
        f"## Sources\n\nSource 1: {A}\nSource 2: {B}",
        f"<sup>1</sup> Ferry, {A}\n\n<sup>2</sup> Quay, {B}",
        f"¹ Ferry, {A}\n² Quay, {B}",
        f'## Sources\n\n1. <a href="{A}">Ferry</a>\n2. <a href="{B}">1. The quay</a>',
    ],
)
def test_lists(references):
    assert cited(report(r".\[1\]", r".\[1\]\[2\]", references)) == EXPECTED


def test_entries_may_have_names_and_a_note_may_repeat_the_last():
    assert cited(report(" [S1].", " [S1, Ng19].", f"## Sources\n\n- [S1] Ferry {A}\n- [Ng19] Quay {B}")) == EXPECTED
    assert cited(report(".[^1]", ".[^2][^3]", f"[^1]: See {A}\n[^2]: Ibid., p. 4.\n[^3]: {B}")) == EXPECTED


DOI = "https://doi.org/10.1000/a(1)b"
BIBLIOGRAPHIES = [
    "Ito, K., & Ng, A. (2020). Why the ferry is full. *Boats, 3*(2), 4-9. {0}\n\n"
    "World Health Organization. (2019). Quays. {1}",
    "- Ito, Kenji, and Ana Ng. 2020. “Why the ferry is full.” doi:10.1000/a(1)b.\n"
    "- World Health Organization. 2019. [Quays]({1})",
    "Ito K, Ng A (2020) Why the ferry is\nfull. Boats 3:4.\nDOI: 10.1000/a(1)b\n\n"
    "World Health Organization (2019) Quays.\n<{1}>",
    "1. Kenji Ito and Ana Ng. 2020. Why the ferry is full. {0}\n2. World Health Organization. Quays, 2019. {1}",
]


@pytest.mark.parametrize("entries", BIBLIOGRAPHIES)
@pytest.mark.parametrize(
    ("one", "both"),
    [
        (" (Ito & Ng, 2020).", " (Ito and Ng 2020, p. 4; World Health Organization, 2019)."),
        (" [Ito et al., 2020].", " (see Ito *et al.* 2020: 4; WHO 2019)."),
    ],
)
def test_author_and_year(one, both, entries):
    found = cited(report(one, both, f"## References\n\n{entries.format(DOI, B)}"))
    assert found == [(EXPECTED[0][0], [DOI]), (EXPECTED[1][0], [DOI, B])]


def test_an_author_in_the_sentence_two_works_of_a_year_and_a_work_with_no_address():
    found = cited(
        "Ito and Roy (2020) saw 9 boats. Ng (2018a, 2018b) saw 8 (March 2020). It sank (Bo, 1990). "
        "In Ito 2020, it rose."
        f"\n\n## Bibliography\n\nIto, K., & Ng, A. (2020). One. {A}\nIto, K., & Roy, B. (2020). Two. {B}\n"
        f"Ng, A. (2018a). Three. arXiv:1801.00001\nNg, A. (2018b). Four. {A}\nBo, C. (1990). A book. Oslo.\n"
    )
    assert found == [
        ("Ito and Roy saw 9 boats.", [B]),
        ("Ng saw 8 (March 2020).", ["https://arxiv.org/abs/1801.00001", A]),
        ("It sank.", ["Bo 1990"]),
        ("In Ito 2020, it rose.", []),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "The deck has 40 m² and holds 10² crates, so R² is low.",
        "It shipped in Python 3.1 and in version 2.2 Final.",
        "It is in [Table 1] and has [port: 2] set.",
        "Either (1) it sails or (2) it sinks.",
        "It holds CrO₄²⁻ and Fe²⁺, and is dated by ¹H.",
        "It grows with the width⁹ of the hull.",
        "Apple.com sells it.",
    ],
)
def test_what_only_looks_like_a_citation_is_text(sentence):
    linked = sentence.replace("Apple.com", "[Apple.com](#shop)")
    assert cited(f"{linked}\n\n{NUMBERED}") == [(sentence, [])]


def test_code_and_an_escaped_number_among_plain_marks_stay_as_written():
    markdown = f'Use `<a href="{A}">x</a>` and `\\[1\\]`. [1] Write \\[2\\] for it. [2]\n\n```\n[cite_start]\n```\n'
    assert read_report(markdown) == markdown


def test_a_dash_repeats_the_author_and_an_entry_is_no_claim():
    found = cited(
        "It is old (see van der Berg 2019). It sank (Mu\u0308ller 1999).\n\n# References\n\n<div>\n\n"
        f"Berg, Jan van der. 2018. *Quays Are Old*. <{A}>.\n\n</div>\n\n<div>\n\n———. 2019. *Ramps*. <{B}>.\n\n"
        "</div>\n\nMüller, E. 1999. *A Book That Was Printed*. Oslo Press.\n"
    )
    assert found == [("It is old.", [B]), ("It sank.", ["Mu\u0308ller 1999"])]
