"""Finding a claim's names in the source, which may shorten, abbreviate or inflect them."""

import re

from .document import Document
from .facts import Fact
from .names import Name
from .words import stem

# Reports open list items with a heading in title case: "**Market Growth:** sales rose".
_LABEL = re.compile(r"\W*\*\*[^*]{1,80}(?:[:：]\*\*|\*\* ?[:：—–-])")


def name_facts(claim: Document, source: Document) -> list[Fact]:
    label = _LABEL.match(claim.text)
    # German capitalises every noun, and a source in two languages may hold the name in the other one.
    capitals_tell = claim.language != "german" and len(source.languages) == 1
    return [
        Fact("name", name, _mentions(name, source), name.firm and capitals_tell)
        for name in claim.names
        if not (label and name.end <= label.end())
    ]


def _mentions(name: Name, source: Document) -> list[range]:
    found = [source.related_places(stem(word, source.language)) for word in name.words]
    mentions = [range(place, place + 1) for places in found for place in places]
    if all(found):
        return mentions
    return mentions + _other_forms(name, source)


def _other_forms(name: Name, source: Document) -> list[range]:
    forms = [source.places_in(other) for other in source.names if _is_other_form(name, other)]
    return forms


def _is_other_form(name: Name, other: Name) -> bool:
    if name.aliases and name.aliases == other.aliases:
        return True
    is_short = len(name.initials) < 2
    return not is_short and name.initials == other.initials and 1 in (len(name.words), len(other.words))
