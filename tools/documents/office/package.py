"""The zip of XML parts that Office, OpenDocument and EPUB files share."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Generator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, fromstring

from ..document import Encrypted, Unreadable
from ..limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, check_bytes

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_TEXT_PARTS = (".xml", ".rels", "html", ".htm", "mimetype")
_XLSB_PART = re.compile(r"xl/(?:worksheets/)?\w+\.bin")


def _holds_text(name: str) -> bool:
    return name.endswith(_TEXT_PARTS) or bool(_XLSB_PART.fullmatch(name))


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._counted: set[str] = set()
        self._unpacked = self._followed = 0
        self.names = archive.NameToInfo.keys()

    def read(self, name: str) -> bytes:
        """A part counts once, however often it is read. The XML was counted when the file was opened."""
        if not (_holds_text(name) or name in self._counted):
            self._counted.add(name)
            self._unpacked += self._archive.getinfo(name).file_size
            check_bytes(self._unpacked, MAX_FILE_BYTES, " unpacked")
        return self._archive.read(name)

    def follow(self, name: str) -> str:
        """Counts the part each time, for a list of the file's own, which may name one part without end."""
        self._followed += self._archive.getinfo(name).file_size
        check_bytes(self._followed, MAX_UNPACKED_BYTES, " unpacked")
        return name

    def text(self, name: str) -> str:
        """Empty if there is no such part."""
        return self.read(name).decode(errors="surrogateescape") if name in self.names else ""

    def part(self, name: str) -> Element:
        """Tags lose their namespace, which differs between strict and transitional files."""
        root = fromstring(self.read(name))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that this one refers to, by the link's id."""
        folder, name = posixpath.split(part)
        links = self.part(path) if (path := f"{folder}/_rels/{name}.rels") in self.names else ()
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in links
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [path for own, path in self.links(part).values() if own == kind and path in self.names]

    def title(self) -> str:
        parts = (name for name in ("docProps/core.xml", "meta.xml") if name in self.names)
        return "".join(self.part(name).findtext(".//title", "") for name in parts)

    def edited(self, which: re.Pattern[str], edit: Callable[[str, str], str]) -> bytes:
        """A copy without pictures, in which `edit` has been given the name and the XML of each matching part."""
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self.names:
                if which.fullmatch(name):
                    archive.writestr(name, edit(name, self.text(name)).encode(errors="surrogateescape"))
                elif _holds_text(name):
                    archive.writestr(name, self.read(name))
        return copy.getvalue()


def attribute(xml: str, name: str) -> str:
    """The first value of that name, or else nothing."""
    return xml.partition(f'{name}="')[2].partition('"')[0]


def refuse_encrypted(data: bytes) -> None:
    if data.startswith(COMPOUND_FILE) and _ENCRYPTED_STREAM in data:
        raise Encrypted


@contextmanager
def open_package(data: bytes, kind: str) -> Generator[Package]:
    refuse_encrypted(data)
    with unless_damaged(kind), zipfile.ZipFile(io.BytesIO(data)) as archive:
        # Pictures and films are never unpacked, so they do not count.
        unpacked = sum(part.file_size for part in archive.infolist() if _holds_text(part.filename))
        check_bytes(unpacked, MAX_UNPACKED_BYTES, " unpacked")
        yield Package(archive)


@contextmanager
def unless_damaged(kind: str) -> Generator[None]:
    """Whatever shows the file to be broken becomes `Unreadable`."""
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:  # Zip, XML and spreadsheet parsers each fail in many ways of their own.
        raise Unreadable(f"damaged, or not in the {kind} format") from error
