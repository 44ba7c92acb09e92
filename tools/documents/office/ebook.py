"""EPUB: a zip of web pages, in the order of its spine."""

import posixpath
from urllib.parse import unquote

from ..document import ParsedFile, Unreadable, from_pages
from ..encoding import decode
from ..webpage import whole_page_text
from .package import open_package


def read_epub(data: bytes) -> ParsedFile:
    with open_package(data, "EPUB") as package:
        path = next(package.part("META-INF/container.xml").iter("rootfile")).attrib["full-path"]
        book = package.part(path)
        files = {item.attrib["id"]: unquote(item.attrib["href"]) for item in book.iter("item")}
        spine = (files[entry.attrib["idref"]] for entry in book.iter("itemref"))
        chapters = [posixpath.normpath(posixpath.join(posixpath.dirname(path), file)) for file in spine]
        locked = unquote(package.text("META-INF/encryption.xml"))
        if any(f'"{chapter}"' in locked for chapter in chapters):
            raise Unreadable("encrypted: it is copy-protected")
        styles = "".join(package.text(name) for name in package.names if name.endswith(".css"))
        text = "\n\n".join(whole_page_text(decode(package.read(chapter))[0], styles) for chapter in chapters)
        return from_pages(book.findtext(".//title", ""), [text])
