"""The zip of XML parts that DOCX, PPTX and XLSX files share."""

import io
import posixpath
import zipfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, fromstring

from .document import Unreadable
from .limits import MAX_UNPACKED_BYTES, check_bytes

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unpacked = 0

    def part(self, name: str) -> Element:
        """Tags lose their namespace, which differs between strict and transitional files."""
        self._unpacked += self._archive.getinfo(name).file_size
        check_bytes(self._unpacked, MAX_UNPACKED_BYTES, " unpacked")
        root = fromstring(self._archive.read(name))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def related(self, source: str, kind: str) -> dict[str, str]:
        """The names of the parts of one kind that `source` refers to, by relationship id. The root is ""."""
        folder, file = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        if listing not in self._archive.NameToInfo:
            return {}
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in self.part(listing)
            if link.attrib["Type"].endswith(f"/{kind}")
        }

    def main_part(self, folder: str) -> str:
        """Fails unless it is in `folder`, which tells the three formats apart."""
        (name,) = (name for name in self.related("", "officeDocument").values() if name.startswith(f"{folder}/"))
        return name

    def title(self) -> str:
        parts = self.related("", "core-properties").values()
        return "".join(self.part(name).findtext("title", "") for name in parts if name in self._archive.NameToInfo)


@contextmanager
def open_package(data: bytes, kind: str) -> Generator[Package]:
    """Whatever shows the file to be broken, here or in the body of the `with`, becomes `Unreadable`."""
    if data.startswith(_COMPOUND_FILE):
        if _ENCRYPTED_STREAM in data:
            raise Unreadable("encrypted: save a copy without the password")
        raise Unreadable(f"in the Office 97-2003 format: save it as {kind}")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Pictures and films are never unpacked, so they do not count.
            unpacked = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
            check_bytes(unpacked, MAX_UNPACKED_BYTES, " unpacked")
            yield Package(archive)
    except Unreadable:
        raise
    except Exception as error:  # Zip, XML and spreadsheet parsers each fail in many ways of their own.
        raise Unreadable(f"damaged, or not in the {kind} format") from error


def attribute(element: Element | None, name: str) -> str:
    """The value of a namespaced attribute, whatever the namespace."""
    attributes = element.attrib if element is not None else {}
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")


def outermost(element: Element, *tags: str) -> Iterator[Element]:
    """The descendants with one of `tags`, without looking inside those found."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in ("Fallback", "del", "moveFrom"):  # A copy for old programs, and tracked deletions.
            yield from outermost(child, *tags)
