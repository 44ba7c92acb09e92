"""Which words of a question would give away something that the user once said."""

import re

from ...evidence.text.words import content_terms

# The title in memory of the user's side of a turn.
THE_USER_SAID = "The user said"

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|[\n。？！]")
_WORD = re.compile(r"\w+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our)\b", re.IGNORECASE)


def telling_terms(remark: str, question: str, unsaid: frozenset[str]) -> set[str]:
    """Of the question's `unsaid` terms: the remark's names and figures, and two or more from a sentence on the user.

    Other words are shared by any two texts on one subject. A script without capitals hides its names, so there two
    terms of any sentence count.
    """
    telling: set[str] = set()
    for sentence in _SENTENCE_END.split(remark):
        shared, words = unsaid & content_terms(sentence), _WORD.findall(sentence)
        # A sentence's first word has a capital anyway.
        names = _capitalised(words[1:]) | (_capitalised(words[:1]) & _capitalised(_WORD.findall(question)))
        figures = {term for term in shared if any(map(str.isdigit, term)) and not _YEAR.fullmatch(term)}
        has_no_capitals = any(term.isalpha() and term == term.upper() for term in shared)
        is_personal = len(shared) > 1 and (has_no_capitals or _FIRST_PERSON.search(sentence))
        if is_personal or figures or shared & names:
            telling |= shared
    return telling


def _capitalised(words: list[str]) -> frozenset[str]:
    return content_terms(" ".join(word for word in words if word != word.lower()))
