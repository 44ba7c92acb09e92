import json
import unicodedata

import pytest

from fanfold.tools.documents import ParsedFile, Unreadable, decode, parse_document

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
    assert parse_document(source.encode(), "a.txt", charset="utf-8").text == "café one two\n\n\n\nthree"


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (bytes(range(256)) * 8, "photo.txt", "not text"),
        (b"", "minutes.pages", "save it as DOCX"),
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
    ("name", "source", "title", "text"),
    [
        ("a.rst", ".. _top:\n\n=====\nQuays\n=====\n", "Quays", ".. _top:\n\n=====\nQuays\n====="),
        ("a.rst", "PEP: 1\nTitle: Quays\n\nText", "Quays", "PEP: 1\nTitle: Quays\n\nText"),
        ("a.asciidoc", "= Quays\n\n\n== Cost\nHigh", "Quays", "# Quays\n\n\n## Cost\nHigh"),
        ("a.org", "#+TITLE: Quays\n* Cost", "Quays", "#+TITLE: Quays\n# Cost"),
    ],
)
def test_markup_keeps_its_lines_and_headings(name, source, title, text):
    assert parse_document(source.encode(), name) == ParsedFile(title, text, lines_kept=True)


@pytest.mark.parametrize("name", ["fares.py", "fares.yaml", "fares.unheard-of", "fares"])
def test_source_code_keeps_every_line_in_its_place(name):
    source = "#!/bin/x\r\n\r\n\r\n\f\r\ndef fare():\r\n\treturn 4\r\n"
    expected = "#!/bin/x\n\n\n\ndef fare():\n\treturn 4"
    assert parse_document(source.encode(), name) == ParsedFile(name, expected, lines_kept=True, code=True)


def test_json_gives_escaped_letters_as_themselves():
    source = json.dumps({"port": "Tromsø ⛴🚢", "path": "C:\\u00f8", "note": "a\nb"})
    assert text_of(source, "a.json") == r'{"port": "Tromsø ⛴🚢", "path": "C:\\u00f8", "note": "a\nb"}'


def test_a_notebook_gives_its_prose_code_and_results():
    outputs = [{"data": {"text/plain": ["4"], "image/png": "iVBOR"}}, {"text": ["done\n"]}]
    cells = [
        {"cell_type": "markdown", "source": ["# Fares"]},
        {"cell_type": "code", "source": "2 + 2", "outputs": outputs},
    ]
    source = json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}})
    expected = "# Fares\n\n```python\n2 + 2\n```\n\n```output\n4\n```\n\n```output\ndone\n```"
    assert parse_document(source.encode(), "a.ipynb") == ParsedFile("Fares", expected)


def test_a_log_full_of_colour_codes_is_still_utf_8():
    log = "\x1b[31mrouge é\x1b[0m\n" * 3
    assert decode(log.encode()) == (log, "utf-8")
