"""Names in a text, told by their capitals, and the other forms that a name can take."""

import re
from dataclasses import dataclass

from .languages import FUNCTION_WORDS, word_set
from .text import KATAKANA, Span

_CAPITALISED = r"(?:(?:[A-Z]\.){2,}|[A-Z]\.(?= [A-Z])|[A-ZА-ЯΑ-Ω][A-Za-zа-яά-ω]*|[a-z]{1,2}[A-Z][A-Za-z]+)"
_NAME = re.compile(rf"(?<![A-Za-z\d]){_CAPITALISED}(?:[ '-]{_CAPITALISED}){{0,7}}|[{KATAKANA}]{{3,}}")
_NAME_WORD = re.compile(r"[^ '-]+")
_OPENING = re.compile(r"""(?:^|[.!?:|"(\n—。]|\s-)[\s#>+-]*$""")
_NOT_NAMES = FUNCTION_WORDS["english"] | word_set(
    """mr mrs ms dr prof sir jr sr inc ltd corp co llc plc monday tuesday wednesday thursday friday saturday sunday
    according despite following unlike like per via meanwhile today yesterday currently recently overall additionally
    moreover furthermore similarly notably finally later earlier last many several instead even once now yet thus"""
)
_SAME_NAMES = (
    "us|usa|united states|america|american|americans",
    "uk|united kingdom|britain|great britain|british",
    "eu|european union|europe|european",
    "netherlands|holland|dutch",
    "france|french",
    "spain|spanish",
    "switzerland|swiss",
    "denmark|danish",
    "poland|polish",
    "finland|finnish",
    "ireland|irish",
    "wales|welsh",
    "scotland|scottish|scots",
    "england|english",
    "greece|greek",
    "norway|norwegian",
    "philippines|filipino",
    "thailand|thai",
    "china|chinese|prc",
    "ussr|soviet union|soviet",
    "tv|television",
)
_ALIASES = {name: group.split("|") for group in _SAME_NAMES for name in group.split("|")}


@dataclass(frozen=True, slots=True)
class Name(Span):
    words: tuple[str, ...]
    firm: bool
    """False where the capital may only mark the start of a sentence."""

    @property
    def aliases(self) -> list[str]:
        return _ALIASES.get(" ".join(self.words).lower(), [])

    @property
    def initials(self) -> str:
        return "".join(word if word.isupper() else word[0] for word in self.words).lower()


def find_names(text: str, within: Span) -> list[Name]:
    names: list[Name] = []
    for match in _NAME.finditer(text, within.start, within.end):
        words = [word for word in _NAME_WORD.finditer(text, *match.span()) if _can_be_name(word[0])]
        if not words:
            continue
        start, first = words[0].start(), words[0][0]
        opens = _OPENING.search(text[max(start - 12, within.start) : start])
        firm = first[0] < "\u3000" and (len(words) > 1 or not opens or not first.istitle())
        names.append(Name(start, words[-1].end(), tuple(word[0].replace(".", "") for word in words), firm))
    return names


def _can_be_name(word: str) -> bool:
    return len(word.rstrip(".")) > 1 and (word.isupper() or word.lower() not in _NOT_NAMES)
