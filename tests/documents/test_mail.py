from email.message import EmailMessage
from pathlib import Path

from fanfold.tools.documents import parse_document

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
        "attachment old.zip: not text",
        "attachment prod.env: withheld",
    ]


def test_a_mailbox_has_a_section_for_each_message():
    mails = (message("Quay", "Søren agrees.\n\nFrom now on, yes."), message("Pier", "No."))
    box = b"".join(b"From s@example.org Mon Jan  1 10:00:00 2024\n" + mail.as_bytes() + b"\n" for mail in mails)
    text = parse_document(box, "a.mbox").text
    assert [line for line in text.splitlines() if line.startswith("#")] == ["# Quay", "# Pier"]
    assert "Søren agrees.\n\nFrom now on, yes." in text
