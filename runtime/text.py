"""Text as it may be stored, shown and measured."""

import os
import re
from collections.abc import Iterable

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_SYLLABLE = re.compile(r" ?(?:[A-Za-z]?[aeiouy][a-z]?|[A-Za-z])")
_SECRET_NAME = re.compile(r"_(API_KEY|TOKEN|SECRET|PASSWORD|DATABASE_URL)$")
# A browser ends the host at any of / ? # and \. After a user's name and a colon, they are part of a careless password.
_URL_CREDENTIALS = re.compile(r"(?<=://)(?:[^/?#\\\s:@]*:(?!\d*[/?#\\])[^/\s]*|[^/?#\\\s]*)@")
_KEY = re.compile(
    r"\b(?:sk|tvly)-[\w*-]{8,}|(?<=Bearer )[\w.~+/-]{16,}|(?i:(?<=key=)|(?<=token=)|(?<=password=))[^\s&]+"
)
_RAISED_FIGURES = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_CHAT_TEMPLATE_TOKENS = 50


def clean(text: str) -> str:
    """Drop what PostgreSQL and UTF-8 refuse, and the control codes that a terminal would obey."""
    return _UNSTORABLE.sub("", text)


def storable(text: str) -> str:
    """Drop only what PostgreSQL and UTF-8 refuse."""
    return re.sub("[\x00\ud800-\udfff]", "", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(clean(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def raised(text: str) -> str:
    """Superscript text, in a form that keeps 10⁶ from reading as 106."""
    return text.translate(_RAISED_FIGURES) if re.fullmatch(r"[-+−]?\d+", text) else text


def without_credentials(text: str) -> str:
    return _URL_CREDENTIALS.sub("", text)


def describe(problem: object, secrets: Iterable[str] = ()) -> str:
    """One line about an error, without the credentials that providers like to echo."""
    text = str(problem) or type(problem).__name__
    hidden = dict.fromkeys(secrets, "(hidden)")
    hidden |= {value: f"${name}" for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for secret, stand_in in hidden.items():
        if len(secret := secret.strip()) >= 8:
            text = text.replace(secret, stand_in)
    return one_line(_KEY.sub("(hidden)", without_credentials(text)), 500)


def estimate_tokens(text: str) -> int:
    """A typical count with no tokenizer to download: four ASCII characters, or one CJK character, a token."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return (len(text) + extra_bytes * 3 // 2) // 4 + 1


def most_tokens(text: str) -> int:
    """A count that tokenizers stay under, for budgets: a token for each syllable, lone consonant and other byte."""
    rest, syllables = _SYLLABLE.subn("", text)
    return int((syllables + len(rest.encode(errors="replace"))) * 1.05) + _CHAT_TEMPLATE_TOKENS
