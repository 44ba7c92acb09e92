"""Finding a claim's names in the source, which may shorten, abbreviate or inflect them."""

import re

from .document import Document
from .facts import Fact
from .languages import word_set
from .names import Name
from .words import same_root, stem

# Reports open list items with a heading in title case: "**Market Growth:** sales rose".
_LABEL = re.compile(
    r"\W*(?:\*\*[^*]{1,80}(?:[:：]\*\*|\*\* ?[:：—–-])|(?:[A-Z][\w-]* (?:[a-z&]{1,3} )?){0,5}[A-Z][\w-]*:\s)"
)


_GENERIC = word_set(
    """university college school high institute academy company corporation group holdings club team association
    society council committee commission foundation department ministry agency center centre museum hospital church
    city county state province district region island river street park award awards prize games series party
    news magazine press records studios technologies systems labs international national fc"""
)


def name_facts(claim: Document, source: Document) -> list[Fact]:
    label = _LABEL.match(claim.text)
    # German capitalises every noun, and a source in two languages may hold the name in the other one.
    capitals_tell = claim.language != "german" and len(source.languages) == 1
    return [
        Fact("name", name, _mentions(name, source), capitals_tell and name.firm and not _is_gloss(name, claim))
        for name in claim.names
        if not (label and name.end <= label.end())
    ]


def _is_gloss(name: Name, claim: Document) -> bool:
    """An abbreviation in brackets only repeats the words before it."""
    bracketed = claim.plain[name.start - 1 : name.start] == "("
    return bracketed and len(name.words) == 1 and not name.words[0].istitle()


def _mentions(name: Name, source: Document) -> list[range]:
    stems = _stems(name, source)
    found = [source.related_places(term) for term in stems]
    spelled = _together(found)
    # A short form keeps the distinctive end of a name: a surname, or what stands before "University".
    distinctive = [places for word, places in zip(name.words, found, strict=False) if word.lower() not in _GENERIC]
    if not spelled and len(stems) > 1 and all(distinctive[-1:]):
        spelled = _short_forms(stems, source)
    others = [source.places_in(other) for other in source.names if _is_other_form(name, other)]
    return (
        spelled + others
        or _spelled_out(name, source)
        or _joined(name, source)
        or (_rarest(found) if all(found) else [])
    )


def _stems(name: Name, source: Document) -> list[str]:
    return [term for word in name.words if (term := stem(word, source.language))]


def _rarest(found: list[list[int]]) -> list[range]:
    return [range(place, place + 1) for place in min(found, key=len, default=[])]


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


def _short_forms(stems: list[str], source: Document) -> list[range]:
    """ "Curie" stands for "Marie Curie", unless the source's Curie is Pierre."""
    mentions: list[range] = []
    for other in source.names:
        theirs = _stems(other, source)
        shared = [term for term in theirs if any(same_root(term, own) for own in stems)]
        same_surname = len(theirs) == len(stems) == 2 and shared == theirs[1:]
        if same_surname and other.firm and theirs[0][0] != stems[0][0] and not source.related_places(stems[0]):
            return []
        is_nickname = same_surname and theirs[0][0] == stems[0][0]
        if shared and (shared == theirs or len(shared) > 1 or is_nickname):
            mentions.append(source.places_in(other))
    return mentions


def _is_other_form(name: Name, other: Name) -> bool:
    if name.aliases and name.aliases == other.aliases:
        return True
    return (name.acronym is not None and name.acronym == other.initials) or other.acronym == name.initials


def _spelled_out(name: Name, source: Document) -> list[range]:
    """Where consecutive words have an acronym's letters: "gross domestic product" for GDP."""
    if not name.acronym:
        return []
    pattern = r"\b" + r"[a-z]{2,}[ -](?:(?:of|and|for|the) ){0,2}".join(name.acronym) + r"[a-z]{2,}"
    spans = (
        range(source.place_at(match.start()), source.place_at(match.end()))
        for match in re.finditer(pattern, source.lower)
    )
    return [span for span in spans if len(span) == len(name.acronym)]


def _joined(name: Name, source: Document) -> list[range]:
    """ "Open AI" for "OpenAI", and the reverse."""
    pieces = [piece for word in name.words for piece in re.findall("[A-Z]+[a-z]*|[^A-Z]+", word)]
    if len(pieces) < 2:
        return []
    pattern = r"\b" + r"[ .-]?".join(re.escape(piece.lower()) for piece in pieces)
    return [
        range(source.place_at(match.start()), source.place_at(match.end()))
        for match in re.finditer(pattern, source.lower)
    ]
