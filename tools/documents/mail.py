"""Mail: who wrote to whom and when, the message, and the text of its attachments."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any, NamedTuple, cast

from .credentials import withhold_credentials
from .document import PAGE_BREAK, ParsedFile, Unreadable, from_pages, heading, one_line
from .office.package import unless_damaged

_FIELDS = ("From", "To", "Cc", "Date", "Subject")
_NEXT_MESSAGE = re.compile(rb"^From \S+ .*\d\r?\n(?=[\w-]+:)", re.MULTILINE)

Parse = Callable[[bytes, str, str, str | None], ParsedFile]


class _Part(NamedTuple):
    """A part of the message's body has no name."""

    data: bytes
    name: str
    media_type: str
    charset: str | None


def read_mail(data: bytes, parse: Parse) -> ParsedFile:
    """One message, a mailbox of them, or a web page saved as one."""
    with unless_damaged("mail"):
        sources = filter(bytes.strip, _NEXT_MESSAGE.split(data) if data.startswith(b"From ") else [data])
        messages = [
            message_from_bytes(source.removeprefix(b"\xef\xbb\xbf"), policy=policy.default) for source in sources
        ]
        read = [_message({name: str(each[name] or "") for name in _FIELDS}, _parts(each), parse) for each in messages]
    if len(read) == 1:
        return read[0]
    text = "\n\n".join(f"{heading(message.title or '(no subject)', 1)}\n\n{message.text}" for message in read)
    return ParsedFile("", text, unread=tuple(part for message in read for part in message.unread))


def read_outlook(data: bytes, parse: Parse) -> ParsedFile:
    from oxmsg import Message

    with unless_damaged("Outlook"):
        message: Any = Message.load(data)
        to = ", ".join(f"{person.name} <{person.email_address}>" for person in message.recipients)
        fields = {"From": message.sender, "To": to, "Date": message.sent_date, "Subject": message.subject}
        body, kind = (message.html_body, "html") if message.html_body else (message.body or "", "plain")
        parts = [_Part(body.encode(), "", f"text/{kind}", "utf-8")]
        parts += [_Part(file.file_bytes or b"", file.file_name or "item", "", None) for file in message.attachments]
        return _message({name: str(value or "") for name, value in fields.items()}, parts, parse)


def _parts(message: EmailMessage) -> Iterator[_Part]:
    kind, name = message.get_content_type(), message.get_filename() or ""
    children = cast("list[EmailMessage]", message.get_payload()) if message.is_multipart() else []
    if kind == "multipart/alternative" and children:
        # HTML keeps the tables that the plain form loses.
        yield from _parts(cast("EmailMessage | None", message.get_body(("html", "plain"))) or children[0])
    elif kind == "message/rfc822" and children:
        yield _Part(children[0].as_bytes(), name or "forwarded message", kind, None)
    elif children:
        yield from (part for child in children for part in _parts(child))
    elif (
        not (message["Content-ID"] or message["Content-Location"])
        or kind in ("text/html", "text/plain")
        or message.is_attachment()
    ):
        data = cast("bytes | None", message.get_payload(decode=True)) or b""
        charset = message.get_content_charset()
        yield _Part(
            data, name or ("" if kind.startswith("text/") else kind), kind, None if charset == "us-ascii" else charset
        )


def _message(fields: dict[str, str], parts: Iterable[_Part], parse: Parse) -> ParsedFile:
    blocks = ["\n".join(f"{name}: {one_line(value)}" for name, value in fields.items() if value)]
    unread: list[str] = []
    by_ocr = False
    for part in parts:
        try:
            document = parse(*part)
            if part.name:
                withhold_credentials(part.name, document.text)
        except Unreadable as error:
            unread.append(f"attachment {one_line(part.name)}: {error}" if part.name else f"its body: {error}")
            continue
        unread += [f"attachment {one_line(part.name)}: {missing}" for missing in document.unread]
        by_ocr = by_ocr or bool(document.ocr_pages)
        blocks += [
            heading(f"Attachment: {part.name}", 1) if part.name else "",
            document.text.replace(PAGE_BREAK, "\n\n"),
        ]
    document = from_pages(fields["Subject"], ["\n\n".join(blocks)])
    return replace(document, unread=tuple(unread), ocr_pages=(1,) if by_ocr else ())
