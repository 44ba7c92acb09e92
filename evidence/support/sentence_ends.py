"""Where the sentence library ends the sentences of one paragraph."""

import re
from collections.abc import Callable
from typing import TypedDict, cast

from sentencex import get_sentence_boundaries  # pyright: ignore[reportUnknownVariableType, reportAttributeAccessIssue]


class _Boundary(TypedDict):
    end_index: int


_find_boundaries = cast(Callable[[str, str], list[_Boundary]], get_sentence_boundaries)
# The English rules serve the rest: they know the full stops of other scripts too.
_CODES = {"german": "de", "french": "fr", "spanish": "es", "portuguese": "pt", "italian": "it", "russian": "ru"}
# Much of Europe writes "3rd" as "3.".
_ORDINAL = re.compile(
    r"\b\d\d?\. (?=[a-zà-ÿčřśšž][^\WA-Z]*\b)"
    r"|\b(?i:[ai]m|de[mnrs]|die|das|zu[mr]|vom|(?:sein|ihr)e[mnrs]) \d{1,3}\. (?=\w)"
)


def sentence_ends(text: str, language: str) -> list[int]:
    """Where each sentence but the last ends, with the space after it. `text` must be valid Unicode."""
    ends = [boundary["end_index"] for boundary in _find_boundaries(_CODES.get(language, "en"), text)][:-1]
    ordinals = {match.end() for match in _ORDINAL.finditer(text)} if ends else ()
    return [end for end in ends if end not in ordinals]
