import unicodedata

import pytest

from fanfold.tools.documents import Unreadable, decode, parse_document

GERMAN = "Die Fähre beförderte im Frühjahr über 48.200 Fahrgäste.\n\nGrößere Schäden gab es nicht."
SAVED_AS = [
    *((GERMAN, codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
    ("Паром ходит дважды в день.\n\nЗимой расписание меняется из-за штормов и льда в гавани.", "cp1251"),
    ("フェリーは一日に二回運航しています。\n\n冬は時刻表が変わります。", "cp932"),
    ("渡轮每天往返两次。\n\n冬天因为港口结冰，时间表会有所改变。", "gb18030"),
    ("여객선은 하루에 두 번 운항합니다.\n\n겨울에는 시간표가 바뀝니다.", "cp949"),
]


def text_of(source, name):
    return parse_document(source.encode(), name).text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(("text", "codec"), SAVED_AS)
def test_encodings_and_line_ends_give_the_same_text(text, codec, line_end):
    assert parse_document(text.replace("\n", line_end).encode(codec), "notes.txt").text == text


@pytest.mark.parametrize(("text", "codec"), SAVED_AS)
def test_decoded_text_is_written_back_as_it_was(text, codec):
    data = text.replace("\n", "\r\n").encode(codec)
    decoded, name = decode(data)
    assert decoded.encode(name) == data


def test_an_ascii_file_can_take_any_edit():
    assert decode(b"plain") == ("plain", "utf-8")


def test_mentioning_a_charset_does_not_declare_it():
    assert "café" in text_of("Send charset=windows-1252 to the café.", "notes.md")


@pytest.mark.parametrize(
    ("data", "charset"),
    [
        ("“Tromsø”".encode("cp1252"), "ISO-8859-1"),
        ("<meta charset=windows-1252>“Tromsø”".encode("cp1252"), None),
        ("“Tromsø”".encode("utf-8-sig"), "ISO-8859-1"),
        ("“Tromsø”".encode(), "no-such-charset"),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(data, charset):
    assert parse_document(data, "", "text/html", charset).text == "“Tromsø”"


def test_text_has_no_controls_page_breaks_or_loose_accents():
    source = unicodedata.normalize("NFD", "\x1b[32mcafé\x1b[0m\0 one\ftwo \n \n\n\nthree")
    assert parse_document(source.encode(), "a.txt", charset="utf-8").text == "café one\ntwo\n\nthree"


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (bytes(range(256)) * 8, "photo.txt", "not text"),
        (b"", "minutes.doc", "save it as DOCX"),
        (b'a,b\n"' + b"never closed " * 20_000, "table.csv", "quotation mark"),
    ],
    ids=["binary", "old format", "open quote"],
)
def test_refusals_name_their_cause(data, name, cause):
    with pytest.raises(Unreadable, match=cause):
        parse_document(data, name)


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("# Learning C#\n\nText", "Learning C#"),
        ("Ferries\n=======\n\nText", "Ferries"),
        ('---\ntitle: "Quays"\n---\n# Other', "Quays"),
        ("Text\n\n```sh\n# a comment\n```", "notes"),
    ],
)
def test_markdown_titles(source, title):
    assert parse_document(source.encode(), "notes.md").title == title


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("Port;Fare\nOslo;1,5\nBodø;2,5", ["Port: Oslo; Fare: 1,5", "Port: Bodø; Fare: 2,5"]),
        ("sep=|\r\nPort|Note\r\nOslo|a;b", ["Port: Note", "Oslo: a;b"]),
        ('Port, Note\n\nOslo, "two\nlines, one cell"\n,', ["Port: Note", "Oslo: two lines, one cell"]),
        ("Exported,today\nA,B,C\n1,2,3\n4,5,6", ["Exported; today", "A: 1; B: 2; C: 3", "A: 4; B: 5; C: 6"]),
        ("Oslo,12\nBergen,7", ["Oslo; 12", "Bergen; 7"]),
        (",2022,2023\nOslo,5,6", ["Oslo; 2022: 5; 2023: 6"]),
        ("Port,Fare\nOslo,5\nPort,Fare\nBergen,6,late", ["Port: Oslo; Fare: 5", "Port: Bergen; Fare: 6; late"]),
        ("Port,Cargo\n,tonnes\nOslo,5", ["Port: Oslo; Cargo tonnes: 5"]),
        (",In,,Out,\nPort,A,B,A,B\nOslo,1,2,3,4", ["Port: Oslo; In A: 1; In B: 2; Out A: 3; Out B: 4"]),
        ("Port,In,,Out,\n,A,B,A,B\nOslo,1,2,3,4", ["Port: Oslo; In A: 1; In B: 2; Out A: 3; Out B: 4"]),
        ("Chair:,Berg\nSecretary,Lind\nSince,2021", ["Chair: Berg", "Secretary: Lind", "Since: 2021"]),
        ("Port,Code\n" + "Oslo,OSL\n" * 40, ["Port: Oslo; Code: OSL"] * 40),
        ("Berg,Chair,2021\nLind,Clerk,2019", ["Berg; Chair; 2021", "Lind; Clerk; 2019"]),
        ("Item,Cost\nQuay,5\n\nBoat,Seats\nTern,310", ["Item: Quay; Cost: 5", "", "Boat: Tern; Seats: 310"]),
        (
            "Item,Cost\nQuay,5\n\nRoad,n/a\nPier,3",
            ["Item: Quay; Cost: 5", "Item: Road; Cost: n/a", "Item: Pier; Cost: 3"],
        ),
        ("A,B,C\nd,e,f\n\ng,h,i\nj,k,l", ["A: d; B: e; C: f", "A: g; B: h; C: i", "A: j; B: k; C: l"]),
        ("Costs (£ thousands)\n\nItem,2023\nPay,9", ["Costs (£ thousands)", "Item: Pay; 2023: 9 (£ thousands)"]),
        ("A,B,C\nd,e,f\n\ng,h,\nj,k,", ["A: d; B: e; C: f", "A: g; B: h", "A: j; B: k"]),
        (
            "Name,Hours\nBo,38\n\nAl,on leave\nJo,3",
            ["Name: Bo; Hours: 38", "Name: Al; Hours: on leave", "Name: Jo; Hours: 3"],
        ),
        ("People,Land\n5.5 million,Norway", ["People: 5.5 million; Land: Norway"]),
        ("Ports\nOslo\nBergen", ["Ports", "Oslo", "Bergen"]),
    ],
)
def test_table_rows_carry_their_column_names(source, lines):
    assert text_of(source, "table.csv").splitlines() == lines


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<nav>Home</nav><script>go()</script><p>A <b>bold</b>\n move.<p>Next<footer>©</footer>",
            "A bold move.\n\nNext",
        ),
        ("<div>Sign in</div><main><header>Title</header><p>The story</main>", "Title\n\nThe story"),
        ("<article>Ad</article><p>The story is outside it.", "Ad\n\nThe story is outside it."),
        ("<p>The visible story.<p hidden>a<p style='display: none'>b", "The visible story."),
        ("<div class=sidebar><p>The whole page.</div>", "The whole page."),
        ("<ul><li>One<li>Two<br>more</ul><pre>if x:\n    y</pre>", "One\nTwo\nmore\n\nif x:\n    y"),
        ("<table><tr><th>Born<td>1901<tr><th>Died<td>1980</table>", "Born: 1901\nDied: 1980"),
        ("<table><tr><td><p>One<p>Two</table>", "One\n\nTwo"),
        ("<table><tr><th colspan=2>In<tr><th>A<th>B<tr><td>1<td>2</table>", "In\nA: 1; B: 2"),
        pytest.param("<span>" * 5000 + "Deep", "Deep", id="deep"),
        ("<table><tr><td>Chair<td>Berg<tr><td>Clerk<td>Lind</table>", "Chair: Berg\nClerk: Lind"),
        ("<table><tr><th>Role<th>Name<tr><td>Clerk<td>Lind</table>", "Role: Clerk; Name: Lind"),
        ("<p>Now <s>£400</s> <b style='text-decoration: line-through'>£350</b> £320", "Now £320"),
        ("<p>It <del>never </del>sailed.", "It sailed."),
        ("", ""),
    ],
)
def test_html_gives_its_main_text(page, text):
    assert text_of(page, "page.html") == text


def test_a_log_full_of_colour_codes_is_still_utf_8():
    log = "\x1b[31mrouge é\x1b[0m\n" * 3
    assert decode(log.encode()) == (log, "utf-8")
