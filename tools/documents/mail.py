"""Mail: who wrote to whom and when, the message, and the text of its attachments."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any, NamedTuple, cast

from .credentials import with_passwords_blanked
from .document import PAGE_BREAK, ParsedFile, Unreadable, from_pages, heading, one_line
from .office.package import unless_damaged
from .pictures import stored_picture, unread_pictures

_FIELDS = ("From", "To", "Cc", "Date", "Subject")
_NEXT_MESSAGE = re.compile(rb"^From \S+ .*\d\r?\n(?=[\w-]+:)", re.MULTILINE)
# Properties of an Outlook message. A recipient's kind is 1 for To, 2 for Cc and 3 for Bcc.
_RECIPIENT_KIND, _RICH_TEXT_BODY = 0x0C15, 0x1009

Parse = Callable[[bytes, str, str, str | None], ParsedFile]


class _Part(NamedTuple):
    """A part of the message's body has no name."""

    data: bytes
    name: str
    media_type: str
    charset: str | None
    is_inline_picture: bool = False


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
        fields = {"From": message.sender, "To": _recipients(message, 1), "Cc": _recipients(message, 2)}
        fields |= {"Date": message.sent_date, "Subject": message.subject}
        body, kind = (message.html_body, "html") if message.html_body else (message.body or "", "plain")
        parts = [_Part(body.encode(), "", f"text/{kind}", "utf-8")]
        unread: list[str] = []
        if not body and message.properties.binary_prop_value(_RICH_TEXT_BODY):
            unread.append("its body is in Outlook's rich text: save it as EML")
        for file in message.attachments:
            if file.file_bytes is None:
                unread.append("an attached Outlook item or link: save it as a file of its own")
            else:
                parts.append(_Part(file.file_bytes, file.file_name or "item", "", None))
        document = _message({name: str(value or "") for name, value in fields.items()}, parts, parse)
    return replace(document, unread=(*unread, *document.unread))


def _recipients(message: Any, kind: int) -> str:
    people = (each for each in message.recipients if (each.properties.int_prop_value(_RECIPIENT_KIND) or 1) & 3 == kind)
    return ", ".join(f"{person.name} <{person.email_address}>" for person in people)


def _parts(message: EmailMessage) -> Iterator[_Part]:
    kind, name = message.get_content_type(), message.get_filename() or ""
    children = cast("list[EmailMessage]", message.get_payload()) if message.is_multipart() else []
    if kind == "multipart/alternative" and children:
        # HTML keeps the tables that the plain form loses. Pictures and files may be packed with it.
        yield from _parts(max(children, key=_richness))
    elif kind == "message/rfc822" and children:
        yield _Part(children[0].as_bytes(), name or "forwarded message", kind, None)
    elif children:
        yield from (part for child in children for part in _parts(child))
    elif not _serves_the_layout(message):
        data = cast("bytes | None", message.get_payload(decode=True)) or b""
        charset = message.get_content_charset()
        name = name or ("" if kind.startswith("text/") else kind)
        is_picture = kind.startswith("image/") and _is_embedded(message)
        yield _Part(data, name, kind, None if charset == "us-ascii" else charset, is_picture)


def _richness(form: EmailMessage) -> tuple[bool, bool, bool]:
    kinds = {part.get_content_type() for part in form.walk()}
    return "text/html" in kinds, form.is_multipart(), "text/plain" in kinds


def _is_embedded(part: EmailMessage) -> bool:
    return bool(part["Content-ID"] or part["Content-Location"]) and not part.is_attachment()


def _serves_the_layout(part: EmailMessage) -> bool:
    """A saved page's styles, scripts and fonts go by their addresses, and a file that someone sent goes by a name."""
    kind = part.get_content_type()
    if not _is_embedded(part) or kind.startswith(("text/html", "text/plain", "application/pdf", "image/")):
        return False
    return kind == "text/css" or bool(part["Content-Location"] and not part.get_filename())


def _message(fields: dict[str, str], parts: Iterable[_Part], parse: Parse) -> ParsedFile:
    blocks = ["\n".join(f"{name}: {one_line(value)}" for name, value in fields.items() if value)]
    unread: list[str] = []
    by_ocr = False
    pictures: list[bytes] = []
    for part in parts:
        if part.is_inline_picture:
            pictures.append(part.data)
            continue
        try:
            document = parse(part.data, part.name, part.media_type, part.charset)
            if part.name:
                document = with_passwords_blanked(part.name, document)
        except Unreadable as error:
            unread.append(f"attachment {one_line(part.name)}: {error}" if part.name else f"its body: {error}")
            continue
        unread += [f"attachment {one_line(part.name)}: {missing}" for missing in document.unread]
        by_ocr = by_ocr or bool(document.ocr_pages)
        blocks += [
            heading(f"Attachment: {part.name}", 1) if part.name else "",
            document.text.replace(PAGE_BREAK, "\n\n"),
        ]
    unread += unread_pictures(map(stored_picture, pictures))
    document = from_pages(fields["Subject"], ["\n\n".join(blocks)])
    return replace(document, unread=tuple(unread), ocr_pages=(1,) if by_ocr else ())
