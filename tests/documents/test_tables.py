import pytest

from fanfold.tools.documents import parse_document


def lines_of(source, name):
    """Without the rule under each header, and the bars at the edges."""
    lines = parse_document(source.encode(), name).text.splitlines()
    return [line[1:-1].strip() if line.startswith("|") else line for line in lines if not line.startswith("|---")]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("Port;Fare\nOslo;1,5\nBodø;2,5", ["Port | Fare", "Oslo | 1,5", "Bodø | 2,5"]),
        ("sep=|\r\nPort|Note\r\nOslo|a;b", ["Port: Note", "Oslo: a;b"]),
        ('Port, Note\n\nOslo, "two\nlines, one cell"\n,', ["Port: Note", "Oslo: two lines, one cell"]),
        ("Exported,today\nA,B,C\n1,2,3\n4,5,6", ["Exported; today", "A | B | C", "1 | 2 | 3", "4 | 5 | 6"]),
        ("Oslo,12\nBergen,7", ["|", "Oslo | 12", "Bergen | 7"]),
        (",2022,2023\nOslo,5,6", ["| 2022 | 2023", "Oslo | 5 | 6"]),
        ("Port,Fare\nOslo,5\nPort,Fare\nBergen,6,late", ["Port | Fare |", "Oslo | 5 |", "Bergen | 6 | late"]),
        ("Port,Cargo\n,tonnes\nOslo,5", ["Port | Cargo tonnes", "Oslo | 5"]),
        (",In,,Out,\nPort,A,B,A,B\nOslo,1,2,3,4", ["Port | In A | In B | Out A | Out B", "Oslo | 1 | 2 | 3 | 4"]),
        ("Port,In,,Out,\n,A,B,A,B\nOslo,1,2,3,4", ["Port | In A | In B | Out A | Out B", "Oslo | 1 | 2 | 3 | 4"]),
        ("Chair:,Berg\nSecretary,Lind\nSince,2021", ["Chair: Berg", "Secretary: Lind", "Since: 2021"]),
        ("Port,Code\n" + "Oslo,OSL\n" * 40, ["Port | Code", *["Oslo | OSL"] * 40]),
        ("Berg,Chair,2021\nLind,Clerk,2019", ["| |", "Berg | Chair | 2021", "Lind | Clerk | 2019"]),
        ("Item,Cost\nQuay,5\n\nBoat,Seats\nTern,310", ["Item | Cost", "Quay | 5", "", "Boat | Seats", "Tern | 310"]),
        ("Item,Cost\nQuay,5\n\nRoad,n/a\nPier,3", ["Item | Cost", "Quay | 5", "Road | n/a", "Pier | 3"]),
        ("A,B,C\nd,e,f\n\ng,h,i\nj,k,l", ["A | B | C", "d | e | f", "g | h | i", "j | k | l"]),
        ("Costs (£ thousands)\n\nItem,2023\nPay,9", ["Costs (£ thousands)", "Item | 2023", "Pay | 9"]),
        ("A,B,C\nd,e,f\n\ng,h,\nj,k,", ["A | B | C", "d | e | f", "g | h |", "j | k |"]),
        ("Name,Hours\nBo,38\n\nAl,on leave\nJo,3", ["Name | Hours", "Bo | 38", "Al | on leave", "Jo | 3"]),
        ("People,Land\n5.5 million,Norway", ["People | Land", "5.5 million | Norway"]),
        ("Ports\nOslo\nBergen", ["Ports", "Oslo", "Bergen"]),
        ("Sign,Uses\na|b,4\nc,5", ["Sign | Uses", r"a\|b | 4", "c | 5"]),
        ("Item,Amount,Unit\nGrowth,5,%\nCargo,9,t", ["Item | Amount | Unit", "Growth | 5% |", "Cargo | 9 | t"]),
    ],
)
def test_rows_stand_under_their_column_names(source, lines):
    assert lines_of(source, "table.csv") == lines


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("<tr><th>Born<td>1901<tr><th>Died<td>1980", ["Born: 1901", "Died: 1980"]),
        ("<tr><td>Chair<td>Berg<tr><td>Clerk<td>Lind", ["Chair: Berg", "Clerk: Lind"]),
        ("<tr><th>Role<th>Name<tr><td>Clerk<td>Lind", ["Role | Name", "Clerk | Lind"]),
        ("<tr><td><p>One<p>Two", ["One", "", "Two"]),
        ("<tr><th colspan=2>In<tr><th>A<th>B<tr><td>1<td>2", ["In", "A | B", "1 | 2"]),
        ("<caption>Fares (€)</caption><tr><th>A<th>B<tr><td>1<td>2", ["Fares (€)", "A | B", "1 | 2"]),
        (
            "<tr><th rowspan=2>Port<th colspan=2>In<tr><th>A<th>B<tr><td>Oslo<td colspan=2>closed",
            ["Port | In A | In B", "Oslo | closed | closed"],
        ),
        (
            "<tr><th>Year<th>Month<th>Sold<tr><th rowspan=3>2025<tr><td>May<td>4<tr><td>June<td>5",
            ["Year | Month | Sold", "2025 | |", "2025 | May | 4", "2025 | June | 5"],
        ),
        (
            "<tr><td>ASSETS<td colspan=3>2021<td><td colspan=3>2020"
            "<tr><td>Cash<td>$<td>5,100<td><td><td colspan=2>(4.5<td>)%"
            "<tr><td colspan=8>LIABILITIES"
            "<tr><td>Bank loan<td>$<td>(3,300<td>)<td><td>$<td>—<td>",
            ["| 2021 | 2020", "ASSETS | |", "Cash | $5,100 | (4.5)%", "LIABILITIES | |", "Bank loan | $(3,300) | $—"],
        ),
    ],
)
def test_a_pages_table_has_one_value_in_each_column(rows, lines):
    assert lines_of(f"<table>{rows}</table>", "page.html") == lines
