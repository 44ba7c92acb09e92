"""Bytes to text."""

import chardet

from ...runtime.settings import Operator
from .document import SetupNeeded, Unreadable

# Unicode, and what Windows and older Unix systems save. Rare code pages would only win by accident.
_CANDIDATES = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("cp932", "cp949", "big5hkscs", "gb18030", "euc_jis_2004", "iso2022_jp_2", "koi8-r"),
]
# What DOS, the old Mac OS and Unix saved differs from those in a few letters and signs, such as € and £. These are
# never the guess, but a guess must score higher than any other reading that they give.
_LOOK_ALIKES = ["iso8859-2", "iso8859-15", "cp437", "cp850", "cp852", "mac-roman"]
# The score that a guess needs, and how many times the score of the next reading. Windows-1252 is by far the
# commonest code page, so it needs less evidence.
_SURE = (0.1, 3)
_SURE_OF_WINDOWS_1252 = (0.02, 1.25)


def decode(data: bytes) -> tuple[str, str]:
    """The text, with its line ends untouched, and the name of the codec that writes it back.

    What is not Unicode is in the operator's `encoding`. Without that setting it is guessed, or refused if in doubt.
    """
    scores = chardet.detect_all(
        data.replace(b"\x1b[", b"  "),  # a log's colour codes would make it look binary
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=[*_CANDIDATES, *_LOOK_ALIKES],
        compat_names=False,
        no_match_encoding=None,
    )
    best = next((one for one in scores if one["encoding"] not in _LOOK_ALIKES), scores[0])
    # ASCII is reported as UTF-8, so that an edit may add any character.
    codec = (best["encoding"] or "undefined").replace("ascii", "utf-8")
    if codec != "undefined" and not codec.startswith("utf") and (stated := Operator.load().encoding):
        try:
            return data.decode(stated), stated
        except UnicodeError:
            raise SetupNeeded(f"it is neither Unicode nor {stated}, which FANFOLD_ENCODING names") from None
    try:
        text = data.decode(codec)
    except UnicodeError:
        raise Unreadable("not text in any known encoding: if it is text, save it as UTF-8") from None
    if is_guess(codec):
        least, lead = _SURE_OF_WINDOWS_1252 if codec == "cp1252" else _SURE
        rivals = (one for one in scores if data.decode(one["encoding"] or codec, "replace") != text)
        needed = (one["confidence"] * (1 if one["encoding"] in _LOOK_ALIKES else lead) for one in rivals)
        if codec in _LOOK_ALIKES or best["confidence"] <= max([least, *needed]):
            raise SetupNeeded(
                "it is not UTF-8, and its encoding cannot be told: save it as UTF-8, "
                "or name the encoding, as in FANFOLD_ENCODING=cp1252 for Western Windows"
            )
    return text, codec


def is_guess(codec: str) -> bool:
    """Whether a codec that `decode` gave was neither plain from the bytes nor stated by the operator."""
    return not codec.startswith("utf") and codec != Operator.load().encoding
