"""--rows FILE, as people save it."""

import pytest
from openpyxl import Workbook

from fanfold.tools.documents import Unreadable
from fanfold.tools.documents.rows_file import read_rows

CLEAN = 'firm,town\nBirch,Zürich\n"Cedar, Inc.",\nAlder,Köln\n'
ROWS = [{"firm": "Birch", "town": "Zürich"}, {"firm": "Cedar, Inc.", "town": ""}, {"firm": "Alder", "town": "Köln"}]


def read(tmp_path, data):
    (path := tmp_path / "rows.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_rows(path)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        "firm\ttown\nBirch\tZürich\nCedar, Inc.\t\nAlder\tKöln".encode("utf-16"),
        "sep=;\nfirm;town\nBirch;Zürich\nCedar, Inc.\nAlder;Köln\n",
        "Our suppliers;;;\n;;;\n;firm ;town;\n;Birch; Zürich;\n;;;\n;Cedar, Inc.;;\n;Alder;Köln\xa0;\n;;;\n",
    ],
)
def test_it_reads_like_a_clean_file(tmp_path, data):
    assert read(tmp_path, data) == ROWS


def test_a_list_of_names_and_a_column_left_empty(tmp_path):
    assert read(tmp_path, "firm\nBirch\nAlder\n") == [{"firm": "Birch"}, {"firm": "Alder"}]
    assert read(tmp_path, "firm,town\nBirch,\n") == [{"firm": "Birch", "town": ""}]


def test_a_merged_title_needs_no_empty_line_and_is_told(tmp_path):
    book = Workbook()
    for row in (["Our suppliers"], ["firm", "town"], *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.save(path := tmp_path / "rows.xlsx")
    assert read_rows(path, (told := []).append) == ROWS
    assert told == ["Left out as a title: Our suppliers"]


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in (["Our suppliers"], [], ["firm", "town"], *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.create_sheet("Unused")
    book.save(path := tmp_path / "rows.xlsx")
    assert read_rows(path) == ROWS
    book["Unused"].append(["other"])
    book.save(path)
    with pytest.raises(Unreadable, match="several sheets"):
        read_rows(path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "no rows"),
        ("firm,town\n", "no rows"),
        ("firm\nCedar, Inc.\nBirch\nAlder\n", "quotation marks"),
        ("firm\nCedar, Inc.\nBirch, Ltd\nAlder\n", "quotation marks"),
        ("firm,town\nCedar, Inc.,Oslo\n", "quotation marks"),
        ("Suppliers,\nfirm,town\nBirch,\nAlder,\n", "take out a title"),
        ("firm,\nAcme,\nBeta,old client\nGamma,new\nDelta,new\n", "name every column"),
        ("firm,\nBeta,old client\nGamma,new\nDelta,new\n", "name every column"),
        ("Who,,Size\nfirm,town,staff\nBirch,Oslo,3\n", "after 'Who' has no name"),
        ("firm,Firm\na,b\n", "'firm' twice"),
        ('firm,town\n"Birch,Oslo\nAlder,Rome\n', "never closed"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, data, message):
    with pytest.raises(Unreadable, match=message):
        read(tmp_path, data)


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ('Birch,10\nAlder,"1,200"\nTotal,"1,210"', "Birch Alder"),
        ('Birch,"$1.250,50"\nAlder,(50)\nSumme:,"1.200,50"', "Birch Alder"),
        ("Birch,0.125\nAlder,1.5\nTotal,1.625", "Birch Alder"),
        ("Birch,1\nAlder,2\nNorth total,3\nCedar,4\nSubtotal,4\nGrand Total,7", "Birch Alder Cedar"),
        ("Birch,1\nAlder,2\n,3", "Birch Alder"),
        ("Birch,1\nAlder,2\nCedar,3", "Birch Alder Cedar"),
        ("Shell,10\nEni,20\nTotal,25", "Shell Eni Total"),
        ("Shell,\nEni,\nTotal,", "Shell Eni Total"),
    ],
)
def test_totals_are_left_out_and_told(tmp_path, lines, kept):
    (path := tmp_path / "rows.csv").write_text(f"firm,sales\n{lines}")
    told = []
    assert [row["firm"] for row in read_rows(path, told.append)] == kept.split()
    assert len(told) == len(lines.splitlines()) - len(kept.split())


@pytest.mark.parametrize("units", [",EUR m,%", "Unit,(EUR m),[%]"])
def test_a_line_of_units_joins_the_names(tmp_path, units):
    rows = read(tmp_path, f"firm,sales,margin\n{units}\nBirch,10,\nAlder,20,\n")
    assert (len(rows), list(rows[0])) == (2, ["firm", "sales (EUR m)", "margin (%)"])


@pytest.mark.parametrize("first", ["Cedar,n/a", ",30"])
def test_a_first_row_with_a_gap_is_a_row(tmp_path, first):
    assert len(read(tmp_path, f"firm,sales\n{first}\nBirch,10\nAlder,25\n")) == 3


def test_a_title_straight_above_three_names(tmp_path):
    (path := tmp_path / "rows.csv").write_text("Our suppliers,,\nfirm,town,staff\nBirch,Oslo,3\n")
    assert read_rows(path) == [{"firm": "Birch", "town": "Oslo", "staff": "3"}]
