"""Bytes to text."""

import chardet

from .document import Unreadable

# Unicode, and what Windows and older Unix systems save. Rare code pages would only win by accident.
_CANDIDATES = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("cp932", "cp949", "big5hkscs", "gb18030", "euc_jis_2004", "iso2022_jp_2", "koi8-r"),
]


def decode(data: bytes) -> tuple[str, str]:
    """The text, with its line ends untouched, and the name of the codec that writes it back."""
    encoding = chardet.detect(
        data.replace(b"\x1b[", b"  "),  # a log's colour codes would make it look binary
        max_bytes=len(data) + 1,
        include_encodings=_CANDIDATES,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    try:
        # ASCII is reported as UTF-8, so that an edit may add any character.
        codec = "utf-8" if encoding == "ascii" else encoding or "undefined"
        return data.decode(codec), codec
    except UnicodeError:
        raise Unreadable("not text in any known encoding: if it is text, save it as UTF-8") from None
