"""Finding a claim's names in the source, which may shorten, abbreviate or inflect them."""

import re
from collections.abc import Iterator

from ..text.function_words import word_set
from ..text.plain import Span
from ..text.words import same_root, stem
from .document import ParsedText
from .facts import Fact
from .names import COMMON_WORD, Name

# Reports open list items with a heading in title case: "**Market Growth:** sales rose".
_LABEL = re.compile(
    r"""\W*(?:\*\*[^*]{1,80}(?:[:：.]\*\*(?=\s*\w)|[:：]\*\*|\*\*\ ?[:：—–-])
    |(?:[A-Z][\w-]*\ \(?(?:[a-z&]{1,3}\ )?){0,5}[A-Z][\w-]*\)?:[\s*_])""",
    re.VERBOSE,
)
_CELL_END = re.compile(r"\s*(?:[|;(—]|- |\.?$)")

_LONG_NAME = re.compile(r"\b[A-Z]\w*(?: (?:(?:of|and|for|on|the) ){0,2}[A-Z]\w*)*")
_PHRASE = re.compile(r"(?:[A-Za-z]{3,}[ -](?:(?:of|and|for|on|the|&) ){0,2})+")
_GENERIC = word_set(
    """university college school high institute academy company corporation group holdings club team association
    society council committee commission foundation department ministry agency center centre museum hospital church
    city county state province district region island river street park award awards prize games series party
    news magazine press records studios technologies systems labs international national fc"""
)


def name_facts(claim: ParsedText, source: ParsedText) -> list[Fact]:
    label = _LABEL.match(claim.text)
    # German capitalises every noun, and a source in two languages may hold the name in the other one.
    capitals_tell = claim.language != "de" and len(source.languages) == 1
    return [
        Fact("name", name, _mentions(name, claim, source), capitals_tell and _is_surely_name(name, claim, source))
        for sentence in range(len(claim.sentences))
        for name in claim.names_in(sentence)
        if not (label and name.end <= label.end())
    ]


def _is_surely_name(name: Name, claim: ParsedText, source: ParsedText) -> bool:
    """An abbreviation in brackets repeats the words before it, and a table's cell may be a remark in title case."""
    before = claim.plain[: name.start].rstrip()
    if len(name.words) == 1 and not name.words[0].istitle():
        return name.firm and not before.endswith("(")
    if before[-1:] not in ("", "|", ";", ":") or not _CELL_END.match(claim.plain, name.end):
        return name.firm
    in_later_cell = before.endswith("|") and before != "|"
    return name.firm and not (in_later_cell or _is_remark(name, source))


def _is_remark(name: Name, source: ParsedText) -> bool:
    """Both "Job Losses" and "Duke Energy" may have a word that the source has in lower case, but a name has it last."""
    lower = [
        any(source.plain[source.offsets[place]].islower() for place in source.places.get(stem(word), ()))
        for word in name.words
    ]
    return lower[0] or (any(lower) and COMMON_WORD.match(name.words[0]) is not None)


def _mentions(name: Name, claim: ParsedText, source: ParsedText) -> list[range]:
    stems = source.stems_of(name)
    found = [source.related_places(term) for term in stems]
    # A short form keeps the distinctive end of a name: a surname, or what stands before "University".
    distinctive = [places for word, places in zip(name.words, found, strict=False) if word.lower() not in _GENERIC]
    written = _together(found) + (_short_forms(stems, source) if all(distinctive[-1:]) else [])
    return (
        written + [source.places_in(other) for other in _other_forms(name, claim, source)] + _spelled_out(name, source)
        or _respaced(name, source)
        or (_rarest(found) if all(found) else [])
    )


def _rarest(found: list[list[int]]) -> list[range]:
    return [range(place, place + 1) for place in min(found, key=len)] if found else []


def _together(found: list[list[int]]) -> list[range]:
    """Where all the words stand side by side, in any order, with room for a middle name."""
    everywhere = [set(places) for places in found]
    mentions: list[range] = []
    for anchor in _rarest(found):
        window = range(anchor.start - len(found), anchor.stop + len(found))
        hits = [places.intersection(window) for places in everywhere]
        if all(hits):
            nearest = [min(places, key=lambda place: abs(place - anchor.start)) for places in hits]
            mentions.append(range(min(nearest), max(nearest) + 1))
    return mentions


def _short_forms(stems: list[str], source: ParsedText) -> list[range]:
    """The name "Curie" stands for "Marie Curie", unless the source's Curie is Pierre."""
    mentions: list[range] = []
    has_first_name = any(map(source.related_places, stems[:1]))
    for other in dict.fromkeys(other for term in stems for other in source.names_with(term)):
        theirs = source.stems_of(other)
        shared = [term for term in theirs if any(same_root(term, own) for own in stems)]
        same_surname = len(theirs) == len(stems) == 2 and shared == theirs[1:]
        if same_surname and other.firm and theirs[0][0] != stems[0][0] and not has_first_name:
            return []
        is_nickname = same_surname and theirs[0][0] == stems[0][0]
        if shared and (shared == theirs or len(shared) > 1 or is_nickname):
            mentions.append(source.places_in(other))
    return mentions


def _other_forms(name: Name, claim: ParsedText, source: ParsedText) -> Iterator[Name]:
    """The source's aliases of a name, and its acronym."""
    for term in {stem(alias.split()[-1].upper()) for alias in name.aliases}:
        yield from (other for other in source.names_with(term) if other.aliases == name.aliases)
    # "Food" and "Drug Administration" are two names here, but one acronym.
    whole = next((match[0] for match in _LONG_NAME.finditer(claim.plain) if match.end() >= name.end), "")
    for initials in {
        name.initials,
        "".join(word[0] for word in whole.split() if word.istitle() and word != "The").lower(),
    }:
        yield from (other for other in source.names_with(stem(initials.upper())) if other.acronym == initials)


def _spelled_out(name: Name, source: ParsedText) -> list[range]:
    """Where consecutive words have an acronym's letters: "gross domestic product" for GDP."""
    letters = name.acronym or ""
    if not letters:
        return []
    starts = (match.start() for match in re.finditer(f"(?={letters})", source.initials))
    spans = (range(start, start + len(letters)) for start in starts)
    return [span for span in spans if _is_one_phrase(span, source)]


def _is_one_phrase(span: range, source: ParsedText) -> bool:
    text = source.plain[source.offsets[span.start] : source.offsets[span[-1]]]
    return bool(_PHRASE.fullmatch(text))


def _respaced(name: Name, source: ParsedText) -> list[range]:
    """Finds "Open AI" for "OpenAI" and the reverse, and a name that a scraper ran into the word before it."""
    if "".join(name.words).lower() not in source.letters:
        return []
    pieces = [piece for word in name.words for piece in re.findall("[A-Z][a-z]*|[^A-Z]+", word)]
    matches = re.finditer("[ .'-]?".join(map(re.escape, pieces)) + "(?![a-z])", source.plain)
    return [source.places_in(Span(*match.span())) for match in matches]
