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
        ("Who,,Size\nfirm,town,staff\nBirch,Oslo,3\n", "after 'Who' has no name"),
        ("firm,Firm\na,b\n", "'firm' twice"),
        ('firm,town\n"Birch,Oslo\nAlder,Rome\n', "never closed"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, data, message):
    with pytest.raises(Unreadable, match=message):
        read(tmp_path, data)
