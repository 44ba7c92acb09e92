"""Arabic and Hebrew lines in the order in which they are read. PDFs store them in no dependable order."""

import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

_LETTERS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = rf"[^\W\d_{_LETTERS}]"
_NUMBER = r"[$€£]?\d++(?:[.,:/٫٬-]\d++)*+%?"
_LEFT_TO_RIGHT_RUN = re.compile(rf"\d*+{_OTHER_LETTER}(?:[^\w()]{{0,3}}(?:{_OTHER_LETTER}|\d))*+|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(rf"[{_LETTERS}](?:[\W\d]{{0,20}}[{_LETTERS}])*+")
_SHAPED = re.compile("[\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
_LAM_ALEF = re.compile("\u0644[\u0622\u0623\u0625\u0627]")
_MIRRORED = {"(": ")", "[": "]", "«": "»"}


class Glyph(NamedTuple):
    text: str
    left: float
    right: float


def in_reading_order(glyphs: list[Glyph], height: float) -> str:
    """Goes by where each glyph stands. The letters of a ligature share one place."""
    clusters: list[str] = []
    edge = None
    for (left, right), group in groupby(sorted(glyphs, key=lambda glyph: glyph.left + glyph.right), lambda g: g[1:]):
        if edge is not None and left - edge > 0.13 * height:
            clusters.append(" ")
        clusters.append(_ligature("".join(glyph.text for glyph in group)))
        edge = right if edge is None else max(edge, right)
    seen = "".join(cluster[0] for cluster in clusters)
    if len(RIGHT_TO_LEFT.findall(seen)) * 2 < len(re.findall(_OTHER_LETTER, seen)):
        for run in _RIGHT_TO_LEFT_RUN.finditer(seen):
            clusters[run.start() : run.end()] = _from_the_right(clusters[run.start() : run.end()])
    else:
        clusters = _from_the_right(clusters)
    return _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), "".join(clusters))


def _ligature(letters: str) -> str:
    """PDFium turns these round with the rest of their word, unless the font gave them as one character."""
    return letters[::-1] if RIGHT_TO_LEFT.match(letters) and not _LAM_ALEF.fullmatch(letters) else letters


def _from_the_right(clusters: list[str]) -> list[str]:
    """Numbers and Latin words keep their own direction."""
    for run in _LEFT_TO_RIGHT_RUN.finditer("".join(cluster[0] for cluster in clusters)):
        clusters[run.start() : run.end()] = clusters[run.start() : run.end()][::-1]
    clusters.reverse()
    # Programs differ on whether a bracket is stored as it looks or as it is meant. The first of a pair opens.
    for opening, closing in _MIRRORED.items():
        places = [place for place, cluster in enumerate(clusters) if cluster in (opening, closing)]
        if places and len(places) % 2 == 0:
            for number, place in enumerate(places):
                clusters[place] = closing if number % 2 else opening
    return clusters
