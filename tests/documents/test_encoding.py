import pytest

from fanfold.runtime.errors import UsageError
from fanfold.tools.documents import Unreadable, decode, parse_document
from fanfold.tools.files.text import TextFile

FRENCH = "Le café était fermé à Noël, et le bac a été réparé très vite.\n"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("Price: £5", "cp1252"),
        ("20°C", "cp1252"),
        ("Łódź", "cp1250"),
        ("Die Miete für die schöne Wohnung in München beträgt 900 € im Monat.", "iso8859-15"),
        ("The tenant shall pay the rent of £900 a month and a deposit of £1800 to the agent.", "cp850"),
        ("The tenant shall pay £900 a month. The landlord’s agent is René at the café.", "mac-roman"),
    ],
)
def test_a_file_that_leaves_doubt_is_refused_until_its_encoding_is_named(text, codec, monkeypatch):
    with pytest.raises(Unreadable, match=r"cannot be told.*FANFOLD_ENCODING"):
        decode(text.encode(codec))
    monkeypatch.setenv("FANFOLD_ENCODING", codec.replace("cp125", "windows-125"))
    assert decode(text.encode(codec)) == (text, codec)
    assert decode(text.encode()) == (text, "utf-8")


def test_what_is_not_in_the_declared_encoding_is_named():
    page = parse_document("<meta charset=utf-8><p>Rent: £900".encode("cp1252"), "page.html")
    assert page.unread == ("characters not in its stated encoding: 1",)


def test_an_unknown_encoding_is_a_usage_error(monkeypatch):
    monkeypatch.setenv("FANFOLD_ENCODING", "western")
    with pytest.raises(UsageError, match="no encoding has that name"):
        decode(FRENCH.encode("cp1252"))


def test_no_new_letter_is_written_on_a_guess(monkeypatch):
    file = TextFile.of(FRENCH.encode("cp1252"))
    file.check_writable(FRENCH + "Le thé aussi.")
    with pytest.raises(Unreadable, match=r"'ø'.*FANFOLD_ENCODING=cp1252"):
        file.check_writable(FRENCH + "Søren")
    monkeypatch.setenv("FANFOLD_ENCODING", "cp1252")
    file.check_writable(FRENCH + "Søren")


@pytest.mark.parametrize(
    "head",
    [
        '<script charset="koi8-r" src="a.js"></script><meta charset="windows-1252">',
        '<!-- <meta charset="koi8-r"> --><META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=iso-8859-1">',
        '<?xml version="1.0" encoding="ISO-8859-1"?>',
    ],
)
def test_only_the_pages_own_declaration_counts(head):
    assert parse_document(f"{head}<p>£5".encode("cp1252"), "page.html").text == "£5"
