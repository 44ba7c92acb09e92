"""EPUB: a zip of web pages, in the order of its spine."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import unquote

from ..document import ParsedFile, Unreadable, from_pages
from ..encoding import decode
from ..pictures import stored_picture, unread_pictures
from ..webpage import whole_page_text
from .package import open_package

_PICTURE = re.compile(r"""<(?:img|(?:svg:)?image)\b[^<>]*?(?:src|href)=["']([^"']+)""")


def read_epub(data: bytes) -> ParsedFile:
    with open_package(data, "EPUB") as package:
        path = next(package.part("META-INF/container.xml").iter("rootfile")).attrib["full-path"]
        book = package.part(path)
        files = {item.attrib["id"]: unquote(item.attrib["href"]) for item in book.iter("item")}
        spine = (files[entry.attrib["idref"]] for entry in book.iter("itemref"))
        chapters = [package.follow(_beside(path, file)) for file in spine]
        locked = unquote(package.text("META-INF/encryption.xml"))
        if any(f'"{chapter}"' in locked for chapter in chapters):
            raise Unreadable("encrypted: it is copy-protected")
        styles = "".join(package.text(name) for name in package.names if name.endswith(".css"))
        pages = [(chapter, decode(package.read(chapter))[0]) for chapter in chapters]
        text = "\n\n".join(whole_page_text(page, styles) for _, page in pages)
        shown = [_beside(chapter, unquote(file)) for chapter, page in pages for file in _PICTURE.findall(page)]
        covers = {_beside(path, files[item.attrib["id"]]) for item in book.iter("item") if _is_cover(item.attrib)}
        pictures = {name: stored_picture(package.read(name)) for name in (set(shown) - covers) & package.names}
        unread = unread_pictures(pictures[name] for name in shown if name in pictures)
        return replace(from_pages(book.findtext(".//title", ""), [text]), unread=tuple(unread))


def _beside(path: str, file: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), file))


def _is_cover(item: dict[str, str]) -> bool:
    return "cover-image" in item.get("properties", "") or item["id"].lower().startswith("cover")
