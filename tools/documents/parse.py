"""Chooses the reader for a file or a fetched page."""

import codecs
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from .credentials import withhold_credentials
from .delimited import read_delimited
from .document import ParsedFile, Unreadable, one_line, tidy
from .encoding import decode
from .limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, check_bytes
from .pdf import read_pdf
from .plain import read_markdown, read_text
from .slides import read_pptx
from .webpage import declared_charset, read_html
from .word import read_docx
from .workbook import read_xlsx

_BINARY_READERS: dict[str, Callable[[bytes], ParsedFile]] = {
    ".pdf": read_pdf,
    **dict.fromkeys((".docx", ".docm"), read_docx),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx"), read_pptx),
    **dict.fromkeys((".xlsx", ".xlsm"), read_xlsx),
}
_TEXT_READERS: dict[str, Callable[[str], ParsedFile]] = {
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    **dict.fromkeys((".md", ".markdown", ".mdx"), read_markdown),
    **dict.fromkeys((".txt", ".text", ".rst", ".adoc", ".org", ".tex"), read_text),
}
# Users expect these to be read, so they are told that they were not.
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX"),
    **dict.fromkeys((".ppt", ".odp"), "PPTX"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "XLSX"),
    ".epub": "PDF",
}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIX_OF_MEDIA_TYPE = {
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    "application/xhtml+xml": ".html",
    "text/html": ".html",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md",
}
# Browsers read these labels as the wider code page that their authors really used.
_WIDER_CODEC = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932"}

DOCUMENT_SUFFIXES = frozenset({*_BINARY_READERS, *_TEXT_READERS, *_SAVE_AS})


def parse_file(path: Path, *, named: bool = False) -> ParsedFile:
    """Reads one of the user's files. Credentials are withheld, unless the user `named` this very file."""
    if not named:
        withhold_credentials(path.resolve().name)
    check_readable(path.suffix.lower(), path.stat().st_size)
    document = parse_document(path.read_bytes(), path.name)
    if not named:
        withhold_credentials(path.name, document.text)
    return document


def parse_document(data: bytes, name: str, media_type: str = "", charset: str | None = None) -> ParsedFile:
    """Reads `data` as `media_type`, or else as the suffix of `name` says, or else as plain text.

    A document without a title of its own is named after its file.
    """
    suffix = _format(data, name, media_type.partition(";")[0].strip().lower())
    check_readable(suffix, len(data))
    if suffix in _BINARY_READERS:
        document = _BINARY_READERS[suffix](data)
    else:
        reader = _TEXT_READERS.get(suffix, read_text)
        declared = charset or (declared_charset(data) if reader is read_html else None)
        document = reader(_text(data, declared))
    return document if document.title else replace(document, title=one_line(tidy(PurePath(name).stem)))


def check_readable(suffix: str, size: int) -> None:
    """Refuses what can be refused before a byte is read."""
    if suffix in _SAVE_AS:
        raise Unreadable(f"{suffix} files are not supported: save it as {_SAVE_AS[suffix]}")
    check_bytes(size, MAX_FILE_BYTES if suffix in _BINARY_READERS else MAX_TEXT_BYTES)


def _format(data: bytes, name: str, media_type: str) -> str:
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if media_type in _SUFFIX_OF_MEDIA_TYPE:
        return _SUFFIX_OF_MEDIA_TYPE[media_type]
    if media_type.startswith("text/") or media_type.endswith(("json", "xml")):
        return ".txt"
    if media_type.startswith(("image/", "audio/", "video/", "font/")):
        raise Unreadable(f"not a document: it is {media_type}")
    return PurePath(name).suffix.lower()


def _text(data: bytes, charset: str | None) -> str:
    """As in a browser, a byte order mark outranks a declared charset."""
    if charset and not data.startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)):
        try:
            codec = codecs.lookup(charset).name
            return data.decode(_WIDER_CODEC.get(codec, codec), errors="replace")
        except (LookupError, ValueError):
            pass  # A label that names no codec says nothing.
    return decode(data)[0]
