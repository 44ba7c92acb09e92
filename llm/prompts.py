"""Filling a prompt so that what goes in stays data, and fits."""

import re
from collections.abc import Iterable
from datetime import date
from typing import TypeVar

from ..runtime.settings import Settings
from ..runtime.text import clean, estimate_tokens, one_line

T = TypeVar("T")

PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_ID = re.compile(r"\[(\s*(?:[CFPS]\d+[^\[\]]{0,40}|/?INST))\]", re.IGNORECASE)
# The tags of any role's prompt, and the turn markers of chat templates, which local servers obey even inside a message.
_MARKUP = re.compile(
    r"<(?=[|｜]|\s*/?\s*(?:question|findings|objective|hints|results|report|sources|(?:start|end)_of_turn)\s*>)",
    re.IGNORECASE,
)


def fill(template: str, **values: object) -> str:
    """Put values into `{{name}}` places. No value can open or close a tag that the template uses."""
    tags = "|".join(set(re.findall(r"</(\w+)>", template)))
    forged_tag = re.compile(rf"<(?=\s*/?\s*(?:{tags or '(?!)'})\b)", re.IGNORECASE)
    values = {"date": date.today().isoformat(), **values}
    filled = PLACEHOLDER.sub(lambda place: forged_tag.sub("&lt;", str(values[place[1]])), template)
    return filled.strip()


def as_data(text: str) -> str:
    """Retrieved text on one line, where it cannot pose as an entry of the list that it stands in."""
    return as_data_lines(one_line(text))


def as_data_lines(text: str) -> str:
    """The same with its line breaks. Later lines are indented, since only the list's own lines start at the margin."""
    first, *rest = _MARKUP.sub("&lt;", _ID.sub(r"(\1)", clean(text))).splitlines() or [""]
    return "\n".join([first, *(line and f" {line}" for line in rest)])


def within(tokens: float, ranked: Iterable[tuple[T, str]]) -> list[T]:
    """The first items whose texts fit the allowance together, passing over any that would not."""
    kept: list[T] = []
    for item, text in ranked:
        if (size := estimate_tokens(text)) <= tokens:
            kept.append(item)
            tokens -= size
    return kept


def writing_instructions(settings: Settings, request: str) -> str:
    """The user's wishes for the final answer. `request` is what the prompt calls their words: "question", "task"."""
    wishes = [
        f"Write in {settings.language or f'the language of the {request}'}.",
        f"Write about {settings.words} words, if the material supports that many." if settings.words else None,
        settings.style and f"Style: {settings.style}",
    ]
    return "\n".join(wish for wish in wishes if wish)
