"""A figure in a table means only what its row, its column and the table's unit say."""

import pytest

from fanfold.evidence.support import check_support

LABELLED = "Ticket: Adult; Price 2022: 12.50; Price 2023: 14.00\nTicket: Child; Price 2022: 6.00; Price 2023: 6.50"
QUARTERS = "Quarter: Q1 2024; Revenue: 4200\nQuarter: Q2 2024; Revenue: 5100"
REGIONS = "Region: North; 2023: 410; 2024: 455\nRegion: North East; 2023: 120; 2024: 135"
BARRED = "| Ticket | Price 2022 | Price 2023 |\n|---|---|---|\n| Adult | 12.50 | 14.00 |\n| Child | 6.00 | 6.50 |"


@pytest.mark.parametrize("table", [LABELLED, BARRED])
@pytest.mark.parametrize(
    ("claim", "instead"),
    [
        ("The child ticket price was 6.50 in 2023.", None),
        ("The adult price rose from 12.50 to 14.00 in 2023.", None),
        ("In 2023 an adult paid 14.00, more than a child.", None),
        ("The child ticket price was 14.00 in 2023.", "6.50"),
        ("The adult price was 12.50 in 2023.", "14.00"),
    ],
)
def test_a_figure_from_another_row_or_column_is_a_mismatch(table, claim, instead):
    figures = [found for found in check_support(claim, table).mismatches if found.startswith("the figure")]
    assert [found.rpartition(" ")[2] for found in figures] == ([instead] if instead else [])


@pytest.mark.parametrize(
    "table",
    [
        "Item: Wages; 2023: 910 (£ thousands)",
        "Item: Wages; 2023 (£000): 910",
        "Costs (in thousands)\n\n| Item | 2023 |\n|---|---|\n| Wages | 910 |",
    ],
)
def test_a_table_may_give_its_scale_once(table):
    assert not check_support("Wages were £910,000 in 2023.", table).mismatches
    assert check_support("Wages were £910 million in 2023.", table).mismatches


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Item: Net result; 2022: -40", "The net result was a loss of 40 in 2022.", "The net result was 40 in 2022."),
        ("It burns 420 litres per day.", "It burns 420 litres a day.", "It burns 420 litres per week."),
        ("Item: Profit; 2023: 310; 2024: (120)", "It made a loss of 120 in 2024.", "Profit was 120 in 2024."),
        ("Cash flow was -$5 million.", "Cash flow was -$5 million.", "Cash flow was $5 million."),
        ("The fees are:\n-$20 for adults", "The fee is $20 for adults.", "The fee is $25 for adults."),
        ("It costs $25 per user per month.", "It costs $25 monthly.", "It costs $25 per user per year."),
        ("It costs $25/mo.", "It costs $25 a month.", "It costs $25 per annum."),
        ("Norway: 5.5 million\nSweden: 10.5 million", "Norway has 5.5 million.", "Norway has 10.5 million."),
        (QUARTERS, "Revenue in Q2 2024 was 5100.", "Revenue in Q2 2024 was 4200."),
        (REGIONS, "North was 455 in 2024, up from 410.", "North was 410 in 2024."),
        ("A pass costs ~~£400~~ £320.", "A pass costs £320.", "A pass costs £400."),
    ],
)
def test_a_figure_keeps_its_sign_period_and_place(source, right, wrong):
    assert not check_support(right, source).mismatches
    assert check_support(wrong, source).mismatches


@pytest.mark.parametrize(
    "table",
    [
        "Chair: Anna Berg\nSecretary: Tom Lind\nTreasurer: Eva Holm",
        "Role: Chair; Name: Anna Berg\nRole: Secretary; Name: Tom Lind",
        "| Role | Name |\n|---|---|\n| Chair | Anna Berg |\n| Secretary | Tom Lind |",
    ],
)
def test_a_name_belongs_to_its_row(table):
    for true in ("The chair is Anna Berg.", "Tom Lind is the secretary.", "The chair, Anna Berg, sits with Tom Lind."):
        assert not check_support(true, table).mismatches
    for false in ("The chair is Tom Lind.", "Anna Berg is the secretary."):
        assert check_support(false, table).mismatches


def test_a_rows_label_is_its_own():
    table = (
        "| Region | Port | Berths |\n|---|---|---|\n| North | Alvik | 4 |\n| North | Brenna | 7 |\n| South | Eske | 5 |"
    )
    for true in ("Brenna, in the North region, has 7 berths.", "Brenna has 7 berths, more than Eske."):
        assert not check_support(true, table).mismatches
    assert check_support("Brenna, in the South region, has 7 berths.", table).mismatches


def test_a_date_belongs_to_its_row():
    table = "Work: quay; Opened: 2021-05-04\nWork: bridge; Opened: 2019-06-17"
    assert not check_support("In 2019 the bridge opened.", table).mismatches
    assert check_support("In 2021 the bridge opened.", table).mismatches
