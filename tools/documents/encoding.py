"""Bytes to text."""

from charset_normalizer import from_bytes

from .document import Unreadable


def decode(data: bytes) -> tuple[str, str]:
    """The text, with its line ends untouched, and the name of the codec that writes it back."""
    match = from_bytes(data).best()
    if match is None:
        raise Unreadable("not text in any known encoding: if it is text, save it as UTF-8")
    if match.encoding in ("ascii", "utf_8"):
        # ASCII is reported as UTF-8, so that an edit may add any character.
        return str(match), "utf-8-sig" if match.bom else "utf-8"
    return str(match), match.encoding
