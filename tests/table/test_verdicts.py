"""A wrong value must not pass, even where it stands in its passage."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.evidence.verdicts import FLAGGED
from tests.table import sheets
from tests.table.sheets import graph, model

ACCOUNTS = """# Results

(in thousands)

| Item | 2022 | 2021 |
|---|---|---|
| Revenue | 5,400 | 4,100 |
| Costs | 3,300 | 2,900 |
"""
PRINTED = "Year ended June 30 (Thousands, except per share) 2022 2021\nRevenue $ 5,400 $ 4,100\nLoss (310) (200)\n"


def checked(tmp_path, text, column, value, judge, ask="The facts"):
    name = column.partition(":")[0]
    scripted = model(row={"cells": {name: {"value": value, "from": ["P1-P9"]}}}, citation=judge)
    output = graph(scripted, sheets.write(tmp_path / "docs", {"a.md": text})).invoke({"ask": ask, "columns": [column]})
    return output["rows"][0]["cells"][name], scripted


@pytest.mark.parametrize(
    ("text", "column", "value", "quote"),
    [
        ("PEP: 8\nStatus: Final\nType: Process\n", "status", "Final", "Status: Final"),
        ("Python-Version: 3.10\nCreated: 05-Jul-2001\n", "python_version", "3.10", "Python-Version: 3.10"),
        ("Python-Version: 3.10\nCreated: 05-Jul-2001\n", "created", "2001-07-05", "Created: 05-Jul-2001"),
        ("Fee: $1.5 million\nDeposit: $500\n\n## Terms\n\nIt runs a year.", "fee", 1_500_000, "Fee: $1.5 million"),
        ("Status: Final\n\n\nAbstract\n========\n\nIt is short.", "status", "Final", "Status: Final"),
        ("---\ntitle: On the use of tabs\ntags:\n- a\nstatus: done\n---\n\n# Tabs", "status", "done", "status: done"),
        ('{"id": 7, "fee": 40, "parts": [{"a": 1}]}', "fee", 40, '"fee": 40'),
        ("- **Renews:** yes\n", "renews", True, "- **Renews:** yes"),
        ("租户：桦木公司", "租户", "桦木公司", "租户：桦木公司"),
    ],
)
def test_a_field_of_the_opening_record_is_matched_with_no_judge(tmp_path, text, column, value, quote):
    cell, scripted = checked(tmp_path, text, column, value, [])
    assert (cell["verdict"], cell["quote"], scripted.prompts("citation")) == ("matched", quote, [])


@pytest.mark.parametrize(
    ("text", "column", "value", "ask"),
    [
        ("Author: Ada Byron\nSponsor: Max Born\n", "sponsor", "Ada Byron", "The facts"),
        ("Author: Ada Byron,\n        Max Born\n", "author", "Ada Byron,", "The facts"),
        ("The late fee is $50.", "fee", 50, "The facts"),
        ("In May the late\nfee is $50.", "fee", 50, "The facts"),
        ("The fee is not $50.", "fee", 50, "The facts"),
        ("The fee is $50 for the first month only.", "fee", 50, "The facts"),
        ("Fee: $50\n\n## Amendment\n\nFee: $70\n", "fee", 50, "The facts"),
        ("The fee is $40. From May the fee rises to $55.", "fee", 40, "The facts"),
        ("The fee is $40.\n\n## Amendment\n\nThe tenant now pays $55 instead.", "fee", "$40", "The facts"),
        ("The fee is $40. The new fee is $55.", "fee", 40, "The facts"),
        ("The fee is $40.\n\nAmendment 1: the fee is waived.", "fee", 40, "The facts"),
        ("Tenant: Ann\n\nIn May, Ben took over as tenant.", "tenant", "Ann", "The facts"),
        ("Rate: 4%\n\nThat was later cut to 3.5%.", "rate", "4%", "The facts"),
        ("Site: https://a.example/", "site", "https://b.example/", "The facts"),
        ("Fee: $40\n\n## Amendment\n\nRevised: $55", "fee", 40, "The facts"),
        ("Tenant: Ann\n\n## Amendment\n\nBen took over as tenant.", "tenant", "Ann", "The facts"),
        ("Revenue: 5,400\nScale: in thousands", "revenue", 5400, "The facts"),
        ("Year: 2021\nRevenue: 4,100", "revenue", 4100, "Revenue in 2022"),
        ("Tenant: St. Mary Ltd", "tenant", "St", "The facts"),
        ("Version: 3.10", "version", 3.1, "The facts"),
        ("Revenue: 5 million", "revenue", 5, "The facts"),
        ("Figures (in thousands)\n\nRevenue: 5,400", "revenue", 5400, "The facts"),
        ("Revenue: 5,400", "revenue", 5400, "Revenue in millions"),
        ("Revenue: $5,400", "revenue: in euros", 5400, "The facts"),
        ("# Report for 2021\n\nRevenue: 4,100", "revenue", 4100, "Revenue in 2022"),
        ("Signed: 03/04/2021", "signed", "2021-03-04", "The facts"),
        (ACCOUNTS, "revenue", 4100, "Revenue in 2022"),
    ],
)
def test_a_value_that_may_be_anothers_goes_to_the_judge(tmp_path, text, column, value, ask):
    cell, _ = checked(tmp_path, text, column, value, {"contradicted": {"1": "it has another"}}, ask)
    assert (cell["verdict"], cell.get("reason"), cell["value"]) == ("contradicted", "it has another", value)


@pytest.mark.parametrize(
    "text",
    [
        "# Superseded terms\n\nFee: $40",
        "# Lease\n\n## Superseded terms\n\nFee: $40",
        "Tenant: Ann\n\n## Superseded terms\n\nFee: $40",
        "Superseded terms\n\nFee: $40",
        "Superseded terms:\nFee: $40",
        "Superseded terms:\n  Fee: $40",
        '{"Superseded terms": {"fee": 40}}',
        '{"fee": 40, "note": "This was rejected."}',
        "The fee is $40. This was rejected.",
        "Fee: $40. This was rejected.",
        "Fee: $40\nThis was rejected.",
        "Tenant: Ann\nFee: $40\n\nThis was rejected.\n\n## Terms",
        "Fee: $40\nNote: This was rejected.",
        "---\nfee: 40\n---\nThis was rejected.",
        "Fee: $40\n\fThis was rejected.",
    ],
)
def test_a_value_under_a_heading_or_beside_prose_is_judged_with_it(tmp_path, text):
    scripted = model(row={"cells": {"fee": {"value": 40}}}, citation={"contradicted": {"1": "no longer"}})
    table = graph(scripted, sheets.write(tmp_path / "docs", {"a.md": text}))
    assert sheets.verdicts(table.invoke({"ask": "The facts", "columns": ["fee"]})) == {"a.md": ["contradicted"]}
    findings = sheets.tag("findings", scripted.prompts("citation")[0])
    assert "Superseded terms" in findings or "This was rejected." in findings


@pytest.mark.parametrize(
    ("text", "column", "value"),
    [
        ("The rent comes to $1,200 a month.", "rent", 1900),
        ("The rent comes to $1,210 a month.", "rent", 1200),
        ("The tenant, Birch Ltd, pays monthly.", "tenant", "Cedar GmbH"),
        ("Status: Final", "status", "Rejected"),
        ("It was signed on 4 March 2021.", "signed", "2021-04-03"),
        (ACCOUNTS, "revenue 2022", 4_100_000),
        (ACCOUNTS, "revenue 2022", 3_300_000),
        (ACCOUNTS, "revenue 2022: in millions", 5400),
        (PRINTED, "revenue: in millions", 5400),
    ],
)
def test_a_blanket_approval_does_not_pass_what_code_doubts(tmp_path, text, column, value):
    assert checked(tmp_path, text, column, value, sheets.approve)[0]["verdict"] in FLAGGED


@pytest.mark.parametrize(("column", "value"), [("revenue 2022", 5_400_000), ("revenue 2022: in millions", 5.4)])
def test_a_scale_above_a_table_is_applied(tmp_path, column, value):
    cell, scripted = checked(tmp_path, ACCOUNTS, column, value, sheets.approve)
    assert cell["verdict"] == "supported"
    assert "5,400" in cell["quote"]
    assert "in thousands" in sheets.tag("findings", scripted.prompts("citation")[0])


@pytest.mark.parametrize(
    ("column", "value"),
    [("revenue", 5_400_000), ("revenue: in thousands", 5400), ("revenue (USD millions)", 5.4), ("loss", -310_000)],
)
def test_a_printed_table_raises_no_doubt_and_is_quoted_with_its_years(tmp_path, column, value):
    cell, _ = checked(tmp_path, PRINTED, column, value, sheets.approve)
    assert (cell["verdict"], cell.get("reason")) == ("supported", None)
    assert "2022 2021" in cell["quote"]


def test_the_end_of_a_long_table_is_shown_and_judged_with_its_head(tmp_path):
    prose = "\n\n".join(f"Part {n} of the notes says little. " * 12 for n in range(60))
    items = "\n\n".join("\n".join(f"Item {part}{n} 1,1{n}0 1,2{n}0" for n in range(10)) for part in "ABCDEFGH")
    text = f"{prose}\n\nBalance (Millions) 2022 2021\n\n{items}\nTotal assets 9,400 8,100\n\n{prose}"
    scripted = model(row=lambda prompt: {"cells": {"total assets": sheets.cell(prompt, 9.4e9, "9,400")}})
    table = graph(scripted, sheets.write(tmp_path / "docs", {"a.md": text}))
    cell = table.invoke({"ask": "Sums", "columns": ["total assets"]})["rows"][0]["cells"]["total assets"]
    assert cell["verdict"] == "supported"
    assert cell["quote"].startswith("Balance (Millions) 2022 2021 … ")
    assert [("(Millions)" in call.prompt, call.role) for call in scripted.calls] == [(True, "row"), (True, "citation")]


def test_a_list_is_quoted_whole(tmp_path):
    field = "Author: Ada Byron <ada@example.org>,\n        Max Born <max@example.org>"
    cell, _ = checked(
        tmp_path, f"PEP: 1\n{field}\nStatus: Final\n", "author", ["Ada Byron", "Max Born"], sheets.approve
    )
    assert (cell["verdict"], cell["quote"]) == ("supported", field)


def test_a_judgement_gets_the_sentence_that_the_judge_points_to(tmp_path):
    text = "The lease runs a year. Either side may walk away at a week's notice. Rent is paid in advance."
    judge = {"derived": [1], "quote": {"1": "may walk away"}}
    cell, _ = checked(tmp_path, text, "terminable:boolean", True, judge)
    assert (cell["verdict"], cell["quote"]) == ("derived", "Either side may walk away at a week's notice.")


@pytest.mark.parametrize("judge", [{"advice": [1]}, {"supported": [2]}])
def test_a_judge_that_gives_no_verdict_passes_nothing(tmp_path, judge):
    assert checked(tmp_path, "It is let to Birch Ltd.", "tenant", "Birch Ltd", judge)[0]["verdict"] == "weak"


def test_the_rows_that_a_budget_pays_for_are_judged_too(tmp_path):
    folder = sheets.write(tmp_path / "docs", {f"{n}.txt": f"Flat {n} is let to Birch Ltd." for n in range(40)})
    table = graph(model(row={"cells": {"tenant": {"value": "Birch Ltd", "from": ["P1"]}}}), folder)
    output = table.invoke({"ask": "The facts", "columns": ["tenant"]}, context={"budget_tokens": 12_000})
    assert {one for [one] in sheets.verdicts(output).values()} == {"supported", "not_read"}
    assert output["usage"]["total_tokens"] <= 12_000


def test_cells_are_judged_in_batches_and_a_follow_up_judges_those_that_were_missed(tmp_path):
    folder = sheets.write(tmp_path / "docs", {f"{n}.txt": f"Flat {n} is let to Birch Ltd." for n in range(40)})
    scripted = model(row={"cells": {"tenant": {"value": "Birch Ltd", "from": ["P1"]}}}, citation="no")
    table, thread = graph(scripted, folder, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "t"}}
    first = table.invoke({"ask": "The facts", "columns": ["tenant"]}, thread)
    assert (first["status"], *{one for [one] in sheets.verdicts(first).values()}) == ("incomplete", "weak")
    scripted.script["citation"], scripted.calls = sheets.approve, []
    second = table.invoke({}, thread, context={"follow_up": True})
    assert (second["status"], *{one for [one] in sheets.verdicts(second).values()}) == ("complete", "supported")
    assert [call.role for call in scripted.calls] == ["citation"] * 2


def test_the_judge_sees_a_rival_that_the_worker_did_not_cite(tmp_path):
    text = f"# Lease\n\nThe fee is $40.\n\n{'Other terms apply. ' * 150}\n\n## Amendment\n\nFrom May it is $55.\n"
    scripted = model(row={"cells": {"fee": {"value": 40, "from": ["P1"]}}}, citation={"supported": [1]})
    graph(scripted, sheets.write(tmp_path / "docs", {"a.md": text})).invoke({"ask": "The facts", "columns": ["fee"]})
    assert "From May it is $55." in str(scripted.prompts("citation"))
