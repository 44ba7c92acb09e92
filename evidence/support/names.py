"""Names in a text, told by their capitals, and the other forms that a name can take."""

import re
from dataclasses import dataclass

from ..text.function_words import FUNCTION_WORDS, word_set
from ..text.plain import KATAKANA, Span
from .units import UNITS

_CAPITALISED = r"(?:(?:[A-Z]\.){2,}|[A-Z]\.(?= [A-Z])|[A-ZА-ЯΑ-Ω][A-Za-zа-яά-ω]*|[a-z]{1,2}[A-Z][A-Za-z]+)"
_NAME = re.compile(rf"(?<![A-Za-z\d]){_CAPITALISED}(?:[ '-]{_CAPITALISED}){{0,7}}|[{KATAKANA}]{{3,}}")
_LOANWORD = re.compile(f"[{KATAKANA}]")
_ACRONYM = re.compile(r"([A-Z]{2,6})s?")
_NAME_WORD = re.compile(r"[^ '-]+")
_OPENING = re.compile(r"""(?:^|[.!?:|"(\n—。]|\s-)[\s#>+-]*$""")
# A sentence's first word with such an ending, or before a comma, a hyphen or "of", is seldom a name.
COMMON_WORD = re.compile(
    r"[A-Za-z]*(?:[^aiou']s|ly|ing|ed|ion|ment|ity|ness|ive|al|ous|[ae]nce|ure|th)\b|[A-Za-z]+(?:,|-| of )"
)
_NOT_NAMES = FUNCTION_WORDS["en"] | word_set(
    """president senator governor minister professor judge justice chairman ceo mr mrs ms dr prof sir jr sr
    inc ltd corp co llc plc monday tuesday wednesday thursday friday saturday sunday
    according despite following unlike like per via meanwhile today yesterday currently recently overall additionally
    moreover furthermore similarly notably finally later earlier last many several instead even once now yet thus"""
)
_JARGON = word_set("yoy qoq ytd cagr fy ceo cfo cto pm")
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
    "sweden|swedish",
    "turkey|turkiye|turkish",
    "belgium|belgian",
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
_ALIASES: dict[str, frozenset[str]] = {
    name: frozenset(group.split("|")) for group in _SAME_NAMES for name in group.split("|")
}


@dataclass(frozen=True, slots=True)
class Name(Span):
    words: tuple[str, ...]
    firm: bool
    """False where it may be a common word: at the start of a sentence, or in katakana."""
    aliases: frozenset[str]
    initials: str = ""
    acronym: str | None = None


def find_names(text: str, sentence: Span) -> list[Name]:
    return [
        name
        for match in _NAME.finditer(text, sentence.start, sentence.end)
        if (name := _read_name(text, *match.span()))
    ]


def _read_name(text: str, start: int, end: int) -> Name | None:
    found = [word for word in _NAME_WORD.finditer(text, start, end) if _can_be_name(word[0]) and not _is_unit(word)]
    if len(found) > 1 and found[0][0].endswith(("ing", "ly")) and _opens_sentence(text, start):
        del found[0]  # "Using Python"
    if not found:
        return None
    start, end = found[0].start(), found[-1].end()
    words = tuple(word[0].replace(".", "") for word in found)
    aliases = _ALIASES.get(" ".join(words).lower(), frozenset())
    if len(words) > 1:
        initials = "".join(word if word.isupper() else word[0] for word in words).lower()
        # In "U.S. FDA" the country only says which one is meant.
        acronym = _acronym(words[1]) if len(words) == 2 and words[0].lower() in _ALIASES else None
        return Name(start, end, words, firm=True, aliases=aliases, initials=initials, acronym=acronym)
    word = found[0][0].replace(".", "")
    opens = word.istitle() and not aliases and _opens_sentence(text, start)
    if opens and COMMON_WORD.match(text, start):
        return None
    firm = (not opens or text.startswith("'s", end)) and not _LOANWORD.match(word)
    return Name(start, end, words, firm, aliases, acronym=_acronym(word))


def _acronym(word: str) -> str | None:
    return match[1].lower() if (match := _ACRONYM.fullmatch(word)) else None


def _opens_sentence(text: str, start: int) -> bool:
    return bool(_OPENING.search(text[max(start - 12, 0) : start]))


def _is_unit(word: re.Match[str]) -> bool:
    """A unit or a currency beside a number: "USD 5", "8 GB"."""
    around = word.string[max(word.start() - 12, 0) : word.end() + 2] if word[0].lower() in UNITS else ""
    return any(map(str.isdigit, around))


def _can_be_name(word: str) -> bool:
    lower = word.lower()
    return len(word.rstrip(".")) > 1 and lower not in _JARGON and (word.isupper() or lower not in _NOT_NAMES)
