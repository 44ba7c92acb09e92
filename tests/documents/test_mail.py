from email.message import EmailMessage
from pathlib import Path

import pytest

from fanfold.tools.documents import parse_document
from tests.documents.containers import outlook

FIXTURES = Path(__file__).parent / "fixtures"


def message(subject, body):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["X-Spam"] = "Søren <s@example.org>", subject, "no"
    mail.set_content(body, charset="iso-8859-1", cte="quoted-printable")
    return mail


def test_a_mail_gives_its_sender_its_body_once_and_its_attachments():
    mail = message("Fares in Tromsø", "It costs £5.")
    mail.add_alternative("<p>It costs <b>£5</b>.", subtype="html")
    mail.add_attachment((FIXTURES / "report.pdf").read_bytes(), "application", "pdf", filename="report.pdf")
    mail.add_attachment(b"\0\1", "application", "zip", filename="old.zip")
    mail.add_attachment("PORT=1", filename="prod.env")
    document = parse_document(mail.as_bytes(), "a.eml")
    assert document.title == "Fares in Tromsø"
    assert document.text.startswith(
        "From: Søren <s@example.org>\nSubject: Fares in Tromsø\n\nIt costs £5.\n\n# Attachment: report.pdf\n\n"
    )
    assert ("48,200" in document.text, "PORT" in document.text) == (True, False)
    assert [part.partition(",")[0] for part in document.unread] == [
        "attachment report.pdf: places with struck-out text: 1",
        "attachment old.zip: not text",
        "attachment prod.env: withheld",
    ]


def test_a_mailbox_has_a_section_for_each_message():
    mails = (message("Quay", "Søren agrees.\n\nFrom now on, yes."), message("Pier", "No."))
    box = b"".join(b"From s@example.org Mon Jan  1 10:00:00 2024\n" + mail.as_bytes() + b"\n" for mail in mails)
    text = parse_document(box, "a.mbox").text
    assert [line for line in text.splitlines() if line.startswith("#")] == ["# Quay", "# Pier"]
    assert "Søren agrees.\n\nFrom now on, yes." in text


SUBJECT, SENDER, SENDER_ADDRESS, BODY, RICH_TEXT, HTML, CODE_PAGE = 0x37, 0xC1A, 0xC1F, 0x1000, 0x1009, 0x1013, 0x3FDE
NAME, ADDRESS, KIND, FILE, METHOD, FILE_NAME = 0x3001, 0x3003, 0xC15, 0x3701, 0x3705, 0x3707


def test_an_outlook_message_reads_as_any_other_mail():
    html = "<p>It costs <b>£5</b>.".encode("cp1252")
    values = {SUBJECT: "Fares in Tromsø", SENDER: "Søren", SENDER_ADDRESS: "s@example.org", HTML: html, CODE_PAGE: 1252}
    people = [{NAME: name, ADDRESS: f"{name}@example.org", KIND: kind} for kind, name in enumerate("abc", 1)]
    fares = {METHOD: 1, FILE_NAME: "fares.txt", FILE: b"Dogs travel free."}
    document = parse_document(outlook(values | {BODY: "It costs £5."}, people, [fares]), "a.msg")
    assert (document.title, document.unread) == ("Fares in Tromsø", ())
    assert document.text == (
        'From: "Søren" <s@example.org>\nTo: a <a@example.org>\nCc: b <b@example.org>\nSubject: Fares in Tromsø\n\n'
        "It costs £5.\n\n# Attachment: fares.txt\n\nDogs travel free."
    )


def test_what_an_outlook_message_holds_in_a_form_of_its_own_is_named():
    document = parse_document(outlook({SUBJECT: "Fares", RICH_TEXT: b"LZFu"}, attachments=[{METHOD: 5}]), "a.msg")
    assert [part.partition(":")[0] for part in document.unread] == [
        "its body is in Outlook's rich text",
        "an attached Outlook item or link",
    ]


def test_a_saved_web_page_gives_its_text_without_its_styles_and_pictures():
    page = EmailMessage()
    page["Subject"] = "Fares"
    html = '<meta charset="windows-1252"><h1>Fares</h1><p>A ticket to Tromsø costs £5 per 10<sup>2</sup> km.'
    page.add_related(html.encode("cp1252"), "text", "html", cte="quoted-printable", disposition="inline")
    for kind, name in (("text", "css"), ("image", "png")):
        location = [f"Content-Location: https://ferry.example/a.{name}"]
        page.add_related(b"p { color: red }", kind, name, headers=location, disposition="inline")
    document = parse_document(page.as_bytes(), "a.mhtml")
    assert (document.title, document.unread) == ("Fares", ())
    assert document.text.endswith("# Fares\n\nA ticket to Tromsø costs £5 per 10² km.")


@pytest.mark.parametrize("packed_with_the_html", [False, True])
def test_a_file_shown_inline_is_read_as_any_attachment(packed_with_the_html):
    mail = message("Lease", "It is attached.")
    mail.add_alternative("<p>It is attached.", subtype="html")
    report = (FIXTURES / "report.pdf").read_bytes()
    holder = mail.get_body() if packed_with_the_html else mail
    holder.add_attachment(report, "application", "pdf", filename="lease.pdf", disposition="inline", cid="<1@x>")
    text = parse_document(mail.as_bytes(), "a.eml").text
    assert (text.count("It is attached."), "# Attachment: lease.pdf" in text, "48,200" in text) == (1, True, True)
