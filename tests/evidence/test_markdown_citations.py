import pytest

from fanfold.evidence.markdown import dead_ends, read_citations, without_reference_list

A, B = "https://a.test/x_(y)", "https://b.test/z"
BODY = "# Tea\n\nPrices rose [1]. Output fell.【2】\n"
LISTS = [
    f"## Sources\n\n1. [One]({A})\n2. [Two]({B})",
    f"---\n\n### References\n[1] One: {A}  \n[2] Why tea is dear. {B}.",
    f"**Sources:**\n[1] One:\n{A}\n[2] Two:\n{B}",
    f"Sources:\n- [1] <{A}>\n- [2] Two ({B})",
    f"## 六、参考文献\n\n【1】茶叶：{A}\n\n【2】产量，{B}。",
    f"## References\n\n### Papers\n1. Ito, K. (2020). Tea is dear. {A}\n1. Two\n   - {B}",
    f"## Sources\n\n| No. | Link |\n|---|---|\n| 1 | {A} |\n| 2 | [Two]({B}) |",
    f"[1]: {A}\n[2]: {B} 'Two'",
    f"[^1]: [One]({A})\n[^2]: A survey of tea. {B}",
    f"[1] One {A}\n[2] Two {B}",
]


def cited(markdown):
    return [(claim.urls, claim.inherited) for claim in read_citations(markdown)]


@pytest.mark.parametrize("references", [*LISTS, f"## Lähteet\n\n1. [Yksi]({A})\n2. [Kaksi]({B})"])
def test_marks_resolve_through_any_style_of_list(references):
    assert cited(f"{BODY}\n{references}\n") == [([A], False), ([B], False)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("references", LISTS)
def test_the_list_is_dropped(references, newline):
    assert without_reference_list(f"{BODY}\n{references}\n".replace("\n", newline)) == BODY.replace("\n", newline)


@pytest.mark.parametrize("entries", ["- [F1] Tea survey\n- [F2] Census", "F1: Tea survey\nF2: Census"])
def test_a_list_of_finding_ids_is_dropped(entries):
    assert without_reference_list(f"It rose [F1].\n\n## Sources\n{entries}") == "It rose [F1]."


@pytest.mark.parametrize("after", ["Prices may yet fall.\n", "## Gaps\n\n- No data on Kenya\n"])
def test_what_follows_the_list_stays(after):
    assert without_reference_list(f"{BODY}\n{LISTS[0]}\n\n{after}") == f"{BODY}\n{after}"


@pytest.mark.parametrize(
    "section",
    [
        "## Sources\n\n- Coal\n- Gas",
        "## Sources\n\n1. Coal supplies a third [F1].\n2. Gas [F2]",
        f"## Sources\n\n- Coal supplies a third of all power ([Survey]({B}))",
        f"## Sources\n\nCoal supplies a third, says [a survey]({B}).",
        f"## Sources of funding\n\n- [A grant]({B})",
        "## References\n\n- Shared borrows\n- Mutable borrows\n\nThey were added in 2012.",
        f"## Tools\n\n1. [Kettle]({B})",
        f"```\n## Sources\n[1] {B}\n```",
        "[^1]: Figures are in real terms.",
    ],
)
def test_content_is_never_taken_for_a_list(section):
    markdown = f"Power is dear.\n\n{section}\n"
    assert without_reference_list(markdown) == markdown


@pytest.mark.parametrize("title", ["Main sources", "References"])
@pytest.mark.parametrize(
    "items",
    [
        "1. Road traffic\n2. Shipping",
        "- Road traffic: 60% [1]\n- Shipping: 30% [1]",
        f"- Road traffic, 85% ([survey]({B}))\n- Shipping ([survey]({B}))",
        f"1. Road traffic, 85% ([survey]({B}))\n2. Shipping ([survey]({B}))",
        f"1. Road traffic, 85%: {B}\n2. Shipping, 15%: {B}",
        f"- [Road traffic]({B}): the largest emitter\n- [Shipping, 15%]({B})",
        f"| Source | Share |\n|---|---|\n| [Road traffic]({B}) | 85 |\n| [Shipping]({B}) | 15 |",
    ],
)
def test_a_title_makes_no_entry_of_a_line_that_says_something(title, items):
    body = f"It is emitted [1].\n\n## {title}\n\n{items}\n"
    assert without_reference_list(body) == body
    first, road, ships = read_citations(f"{body}\n## Works cited\n\n1. {A}\n")
    assert (first.urls, "Road traffic" in road.text, "Shipping" in ships.text) == ([A], True, True)


def test_a_line_with_no_address_is_dropped_only_among_known_titles():
    draft = "It rose [1].\n\n## Sources\n\n1. Tea survey\n2. Census"
    assert without_reference_list(draft, ["Tea Survey", "Census"]) == "It rose [1]."
    assert without_reference_list(draft, ["Census"]) == draft


@pytest.mark.parametrize(
    "note",
    [
        f"[^1]: [Ferry]({B}). It sank in 2003, killing 40 people.",
        f"[^1]: It sank in 2003, killing 40 people. See {B}",
        f"[^1]: Ito, K. (2020). Why the ferry is full. {B}.\nIt sank in 2003, killing 40 people.",
        f"[^2]: Quay {A}\n[^1]: It sank in 2003, killing 40 people. {B}",
        f"[^1]: 渡轮于2003年沉没，造成40人死亡。{B}",
        f"## Sources\n\n1. [Ferry]({B}). It sank in 2003, killing 40 people.",
    ],
)
def test_a_remark_in_a_note_is_a_claim_on_its_link(note):
    markdown = f"It sails.[^1]\n\n{note}\n"
    _, remark = read_citations(markdown)
    assert ("40" in remark.text, remark.factual, remark.urls, remark.unresolved) == (True, True, [B], [])
    assert remark.text in without_reference_list(markdown)


@pytest.mark.parametrize(
    "note",
    [
        f"Kenji Ito, “Why the ferry is full,” *Boats* 3, no. 2 (2020): 4-9, {B}.",
        f"Smith J, Ng A. Ferry safety in cold water. Lancet. 2020;395:10-12. {B}",
        f"[Ferry]({B}), last accessed 3 May 2024.",
        "Kenji Ito, Ferries of Norway (Oslo: Oxford University Press, 2020), 45.",
    ],
)
def test_a_bare_entry_in_a_note_is_no_claim(note):
    assert len(read_citations(f"It sails.[^1]\n\n[^1]: {note}\n", everything=True)) == 1


def test_a_citation_that_leads_nowhere_is_found_wherever_it_stands():
    body = "It sails (Smith, 2021). It is old (Ito, 2020).\n\n## More\n\n[9]"
    assert dead_ends(f"{body}\n\n## References\n\nIto, K. (2020). Boats. {B}") == ["9", "Smith 2021"]
    assert dead_ends("It was signed (Oslo, 1993).") == []


def test_fanfolds_own_report():
    claims = read_citations(
        "Tea rose. [1][2] Rice rose 42%. [1] [weak: the figure 42% is not in the source] Oats held. Rye fell. "
        f"[unsourced] So food is dear. [2] [derived]\n\n## Sources\n\n1. [A](file:///abs/a.pdf#page=3)\n2. [B]({B})\n"
    )
    assert [(claim.text, claim.urls) for claim in claims] == [
        ("Tea rose.", ["file:///abs/a.pdf#page=3", B]),
        ("Rice rose 42%.", ["file:///abs/a.pdf#page=3"]),
        ("Oats held.", []),
        ("Rye fell.", []),
        ("So food is dear.", [B]),
    ]


def test_inline_links_need_no_list():
    markdown = f"[A survey]({A}) says so. It rose [[7]]({B}). It fell, see {B}. It held, as [below](#end)."
    assert cited(markdown) == [([A], False), ([B], False), ([B], False), ([], False)]


def test_labels_without_a_url_are_unresolved():
    (claim,) = read_citations(f"It rose [1-3].\n\n## Sources\n[1] {A}\n[2] A book")
    assert (claim.urls, claim.unresolved) == ([A], ["2", "3"])


def test_a_closing_mark_covers_earlier_sentences_of_its_paragraph_only():
    markdown = f"Far.\n\nWhy? First. Second [1]. Third. Ito [2] disagrees.\n\n{LISTS[0]}"
    assert cited(markdown) == [([], False), ([], False), ([A], True), ([A], False), ([], False), ([B], False)]


def test_marks_alone_cover_their_section():
    markdown = f"Far.\n\n## Tea\n\n- One\n- Two [2]\n\nSource: [1]\n\nAfter.\n\n{LISTS[0]}"
    assert cited(markdown) == [([], False), ([A], True), ([B], False), ([], False)]


def test_sections_may_number_their_own_lists():
    markdown = f"## Tea\nUp [1].\n### Sources\n1. {A}\n## Rice\nDown [1].\n### Sources\n1. {B}"
    assert cited(markdown) == [([A], False), ([B], False)]


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ("1. ferry.md", "ferry.md"),
        ("1. ./notes/ferry.v2.md", "./notes/ferry.v2.md"),
        ("1. `ferry.md`", "ferry.md"),
        ("1. Ferry review (ferry.md)", "ferry.md"),
        ("[1] Ferry review, ferry.pdf, p. 2", "ferry.pdf"),
        ("[1] Quay Report (final).md", "Quay Report (final).md"),
        ("[1] Quay: Terms and conditions.docx", "Terms and conditions.docx"),
        ("1. Ferries in Norway - final.md, section 2", "Ferries in Norway - final.md"),
        ("1. ferry.md (accessed 3 May 2024)", "ferry.md"),
        ("[^1]: `ferry.md`", "ferry.md"),
        ("1) ../ferry.md", "../ferry.md"),
        ("| # | File |\n|---|---|\n| 1 | ferry.md |", "ferry.md"),
    ],
)
def test_an_entry_may_name_a_file(entry, name):
    assert cited(f"It sails [1].\n\n## Sources\n\n{entry}\n") == [([name], False)]


def test_a_footnote_cites_every_file_that_it_names():
    assert cited("It sails.[^a]\n\n[^a]: See ferry.md and fares.csv for more.") == [(["ferry.md", "fares.csv"], False)]


def test_a_numbered_step_that_mentions_a_file_is_a_claim():
    assert cited("It sails [1].\n\n1. The port is set in config.md") == [([], False), ([], False)]
