"""Which files of the folder a task may touch, and what they hold. Every method blocks."""

import codecs
import os
import re
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Literal

from ...runtime.errors import UsageError
from ..documents import ParsedFile, Unreadable, Withheld, list_files, parse_document
from ..documents.credentials import blanked, withhold_credentials
from ..documents.gitignore import inherited_rules, own_rules
from ..documents.limits import MAX_FILE_BYTES, MEGABYTE, check_bytes
from ..documents.listing import LeftOut, files_kept_out
from ..documents.parse import DOCUMENT_SUFFIXES
from .text import TextFile

MAX_EDITABLE_BYTES = 10 * MEGABYTE
_SNIFFED_BYTES = 8000  # as in git
_PDF_OR_OFFICE = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Workspace:
    """Files are named by their path from the folder, with forward slashes."""

    def __init__(self, folder: Path | str) -> None:
        self.root = Path(folder).expanduser().resolve()
        if not self.root.is_dir():
            raise UsageError(f"There is no folder {self.root}. Check the path given as --files or FANFOLD_FILES.")

    def listing(self) -> tuple[dict[str, int], dict[str, str], list[str]]:
        """The size of each text file and document, why each withheld file is, and the links and ignored documents.

        A file with a password to blank is in both.
        """
        sizes, withheld, left_out = dict[str, int](), dict[str, str](), list[str]()

        def leave_out(path: Path | str, error: Exception) -> None:
            name = Path(path).relative_to(self.root).as_posix()
            if isinstance(error, Withheld):
                withheld[name] = str(error)
            elif isinstance(error, LeftOut):
                left_out.append(name)

        for path in list_files(self.root, leave_out):
            name = path.relative_to(self.root).as_posix()
            try:
                if path.is_symlink() or (kind := _kind(path)) == "binary":
                    continue
                size = path.stat().st_size
                text = _rough_text(path) if kind == "text" else ""
                if blanked(path.name, text) != text:
                    withheld[name] = "its passwords are withheld"
                sizes[name] = size
            except Withheld as error:
                leave_out(path, error)
            except OSError:
                sizes[name] = 0  # listed, so that a task that needs it is told why it cannot be read
        return sizes, withheld, sorted(left_out)

    def unlisted(self) -> dict[str, Path]:
        """The hidden, git-ignored and binary files that a job on every file might be expected to reach."""
        paths = list(files_kept_out(self.root))
        for path in list_files(self.root):
            with suppress(OSError):
                paths += [path] if not path.is_symlink() and _kind(path) == "binary" else []
        return {path.relative_to(self.root).as_posix(): path for path in sorted(paths)}

    def is_named(self, name: str, users_words: str) -> bool:
        if name not in users_words:
            return False
        # In "check the credentials", a name without a dot or a slash is only a word.
        spelling = re.escape(name) if not name.isalpha() else rf"""(?:[`'"]|\./){name}"""
        whole = rf"(?<![\w./*\\-])(?:\./)?(?:{spelling}|{re.escape((self.root / name).as_posix())})(?![\w/*-]|\.\w)"
        return re.search(whole, users_words) is not None

    def prefix(self) -> str:
        """The way from the top of the folder's git repository to the folder, since git counts paths from there."""
        top = next((folder for folder in (self.root, *self.root.parents) if (folder / ".git").exists()), self.root)
        return "".join(f"{part}/" for part in self.root.relative_to(top).parts)

    def locate(self, name: str) -> Path:
        """Where a file is or would be. It is asked at each read and write: a folder can change after it was listed."""
        parts = PurePath(name).parts
        if not parts or ".." in parts or PurePath(name).anchor:
            raise Unreadable("it is outside the folder")
        path, rules = self.root, inherited_rules(self.root)
        for depth, part in enumerate(parts, 1):
            rules, path = [*own_rules(path), *rules], path / part
            applicable = (rule for rule in rules if depth < len(parts) or not rule.folders_only)
            if part.startswith("."):
                raise Unreadable("it is hidden")
            if next((rule.ignores for rule in applicable if rule.matches(str(path), part)), False):
                raise Unreadable("git ignores it")
        if os.path.realpath(path) != str(path):
            raise Unreadable("it is reached through a link")
        return path

    def admits(self, name: str) -> bool:
        try:
            self.locate(name)
        except Unreadable:
            return False
        return True

    def read(self, name: str, *, listed: bool = False) -> TextFile | ParsedFile | None:
        """A PDF or Office file gives its text, which cannot be edited. None: there is no such file.

        Credentials are withheld, unless the file was `listed`. Then the caller blanks its passwords.
        """
        with _as_unreadable():
            path = self.locate(name)
            if not path.exists():
                return None
            if not path.is_file():
                raise Unreadable("it is not a file")
            if (kind := _kind(path)) == "binary":
                raise Unreadable("it is a binary file")
            check_bytes(path.stat().st_size, MAX_FILE_BYTES if kind == "document" else MAX_EDITABLE_BYTES)
            data = path.read_bytes()
        if kind == "document":
            document = parse_document(data, path.name)
            if not listed:
                withhold_credentials(path.name, document.text)
            return document
        file = TextFile.of(data)
        if not listed:
            withhold_credentials(path.name, file.text)
        if file.text.encode(file.encoding, errors="replace") != data:
            return ParsedFile(path.name, file.content)  # writing it back would change bytes that nobody edited
        return file


def _rough_text(path: Path) -> str:
    """The ASCII of a file in any encoding, which is enough to find a key in it."""
    with path.open("rb") as file:
        return file.read(MAX_EDITABLE_BYTES).replace(b"\0", b"").decode("latin-1")


def _kind(path: Path) -> Literal["text", "document", "binary"]:
    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    if start.startswith(_PDF_OR_OFFICE):
        return "document" if path.suffix.lower() in DOCUMENT_SUFFIXES else "binary"
    is_wide_unicode = start.startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE))
    return "binary" if b"\0" in start and not is_wide_unicode else "text"


@contextmanager
def _as_unreadable() -> Generator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(f"it cannot be opened: {error.strerror}") from error
