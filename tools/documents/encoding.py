"""Bytes to text."""

from charset_normalizer import from_bytes

from .document import Unreadable

# Unicode, and what Windows and older Unix systems save. Rare code pages would only win by accident.
_CANDIDATES = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("cp932", "cp949", "cp950", "gb18030", "euc_jp", "iso2022_jp", "koi8_r"),
]


def decode(data: bytes) -> tuple[str, str]:
    """The text, with its line ends untouched, and the name of the codec that writes it back."""
    # Not preemptive: a text that mentions "charset=latin-1" need not be in it.
    match = from_bytes(data, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    if match is None:
        raise Unreadable("not text in any known encoding: if it is text, save it as UTF-8")
    if match.encoding in ("ascii", "utf_8"):
        # ASCII is reported as UTF-8, so that an edit may add any character.
        return str(match), "utf-8-sig" if match.bom else "utf-8"
    return str(match), match.encoding
