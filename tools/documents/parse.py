"""Chooses the reader for a file or a fetched page."""

import codecs
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

import anydoc

from ...runtime.settings import Operator
from .credentials import with_passwords_blanked, withhold_credentials
from .delimited import read_delimited
from .document import ParsedFile, Unreadable
from .encoding import decode
from .limits import MAX_FETCHED_OCR_PAGES, MAX_FILE_BYTES, MAX_OCR_PAGES, MAX_TEXT_BYTES, check_bytes
from .mail import read_mail, read_outlook
from .office import read_epub, read_office, read_xls, read_xlsx
from .omissions import with_omissions_told
from .pdf import has_ocr, read_image, read_pdf
from .plain import read_asciidoc, read_code, read_json, read_markup, read_notebook, read_org, read_text
from .titles import believable_title, name_of, with_file_name
from .webpage import declared_charset, read_html

_OFFICE_KINDS: dict[anydoc.Format, str] = {
    "docx": ".docx .docm .dotx",
    "pptx": ".pptx .pptm .ppsx .potx",
    "xlsx": ".xlsb",
    "doc": ".doc",
    "ppt": ".ppt .pps",
    "odt": ".odt .ott",
    "odp": ".odp",
    "ods": ".ods",
    "rtf": ".rtf",
}
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif")
_MAIL = (".eml", ".mbox", ".mht", ".mhtml")
_BINARY_READERS: dict[str, Callable[[bytes], ParsedFile]] = {
    **{suffix: partial(read_office, kind=kind) for kind, names in _OFFICE_KINDS.items() for suffix in names.split()},
    **dict.fromkeys((".xlsx", ".xlsm", ".xltx"), read_xlsx),
    **dict.fromkeys(_PICTURES, read_image),
    **dict.fromkeys(_MAIL, lambda data: read_mail(data, parse_document)),
    ".msg": lambda data: read_outlook(data, parse_document),
    ".xls": read_xls,
    ".epub": read_epub,
    ".pdf": read_pdf,
}
_TEXT_READERS: dict[str, Callable[[str], ParsedFile]] = {
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    **dict.fromkeys((".md", ".markdown", ".mdx", ".qmd", ".rmd", ".rst"), read_markup),
    **dict.fromkeys((".adoc", ".asciidoc"), read_asciidoc),
    **dict.fromkeys((".txt", ".text", ".tex", ".vtt", ".srt", ""), read_text),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
    ".ipynb": read_notebook,
    ".org": read_org,
}
_SAVE_AS = {".pages": "DOCX", ".numbers": "XLSX", ".heic": "JPEG"}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIX_OF_MEDIA_TYPE = {
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    "application/xhtml+xml": ".html",
    "message/rfc822": ".eml",
    "text/html": ".html",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "text/markdown": ".md",
}
# Browsers read these labels as the wider code page that their authors really used.
_WIDER_CODEC = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
} | {"euc_kr": "cp949", "big5": "big5hkscs", "iso8859-9": "cp1254", "tis-620": "cp874"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE)
_CONTAINERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_SNIFFED_BYTES = 8000  # as in git
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table)\b", re.IGNORECASE)
_SCRIPT_OR_BUILD_FILE = re.compile(rb"#!|(?:.*\n)*?(?:\t|FROM \S+\s*\n)")

DOCUMENT_SUFFIXES = frozenset({*_BINARY_READERS, *_TEXT_READERS} - {"", *_PICTURES})


def reader_setup() -> str:
    """Differs whenever the same file would be read differently on this machine."""
    return f"{'-ocr' if has_ocr() else ''}-{Operator.load().encoding or 'guessed'}"


def parse_file(path: Path, *, named: bool = False, skim: bool = False) -> ParsedFile:
    """Reads one of the user's files. Credentials are withheld, unless the user `named` this very file.

    With `skim`, a long PDF may come back `skimmed`.
    """
    if not named:
        withhold_credentials(path.resolve().name)
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
        check_readable(".pdf" if start.startswith(b"%PDF-") else suffix, path.stat().st_size, start)
        document = parse_document(start + file.read(), path.name, skim=skim)
    if not named:
        document = with_passwords_blanked(path.name, document)
    # In a folder of reports, each may call itself "Annual report".
    return replace(document, title=with_file_name(document.title, path.name)) if suffix in _BINARY_READERS else document


def parse_document(
    data: bytes, name: str, media_type: str = "", charset: str | None = None, *, skim: bool = False
) -> ParsedFile:
    """Reads `data` as its first bytes say, or else `media_type`, or else the suffix of `name`, or else as source code.

    A document without a title of its own is named after its file.
    """
    suffix = _format(data, PurePath(name).suffix.lower(), media_type.partition(";")[0].strip().lower())
    check_readable(suffix, len(data), data[:_SNIFFED_BYTES])
    if suffix in _BINARY_READERS:
        ocr_pages = MAX_FETCHED_OCR_PAGES if media_type else MAX_OCR_PAGES
        document = read_pdf(data, ocr_pages, skim=skim) if suffix == ".pdf" else _BINARY_READERS[suffix](data)
        if not (document.text.strip() or document.unread):
            raise Unreadable("it has no text")
        title = document.title if suffix in (*_MAIL, ".msg", ".epub") else believable_title(document.title)
    else:
        reader = _TEXT_READERS.get(suffix, read_code)
        document = reader(_text(data, charset or (declared_charset(data) if reader is read_html else None)))
        if (lost := document.text.count("\ufffd")) and "\ufffd".encode() not in data:
            document = replace(document, unread=(*document.unread, f"characters not in its stated encoding: {lost}"))
        title = document.title
    return replace(with_omissions_told(document), title=title or name_of(name, with_suffix=document.code))


def check_readable(suffix: str, size: int, start: bytes = b"") -> None:
    """Refuses what can be refused before the whole file is read."""
    if suffix in _SAVE_AS:
        raise Unreadable(f"{suffix} files are not supported: save it as {_SAVE_AS[suffix]}")
    if suffix not in _BINARY_READERS and suffix not in _TEXT_READERS.keys() - {""} and _is_binary(start):
        raise Unreadable("not text, nor a document in a known format")
    check_bytes(size, MAX_FILE_BYTES if suffix in _BINARY_READERS else MAX_TEXT_BYTES)


def _is_binary(start: bytes) -> bool:
    return b"\0" in start and not start.startswith(_BYTE_ORDER_MARKS)


def _format(data: bytes, suffix: str, media_type: str) -> str:
    if data.startswith(b"%PDF-"):
        return ".pdf"
    # Office files are often renamed, and many programs export RTF or HTML under an Office name.
    if data.startswith(_CONTAINERS) and (kind := anydoc.format_from_bytes(data)):
        if kind == "xlsx" and b"xl/workbook.xml" not in data:
            return ".xlsb" if data.startswith(b"PK") else ".xls"
        return f".{kind}"
    if suffix in (".doc", ".xls") and _HTML_START.match(data):
        return ".html"
    if media_type in _SUFFIX_OF_MEDIA_TYPE:
        return _SUFFIX_OF_MEDIA_TYPE[media_type]
    if media_type.endswith("json"):
        return suffix if suffix == ".ipynb" else ".json"
    if media_type.startswith("text/") or media_type.endswith("xml"):
        return ".txt"
    if media_type.startswith(("image/", "audio/", "video/", "font/")) and suffix not in _PICTURES:
        raise Unreadable(f"not a document: it is {media_type}")
    return ".sh" if not suffix and _SCRIPT_OR_BUILD_FILE.match(data[:_SNIFFED_BYTES]) else suffix


def html_text(data: bytes) -> str:
    return _text(data, declared_charset(data))


def _text(data: bytes, charset: str | None) -> str:
    """As in a browser, a byte order mark outranks a declared charset."""
    if charset and not data.startswith(_BYTE_ORDER_MARKS):
        try:
            codec = codecs.lookup(charset).name
            return data.decode(_WIDER_CODEC.get(codec, codec), errors="replace")
        except (LookupError, ValueError):
            pass  # A label that names no codec says nothing.
    return decode(data)[0]
