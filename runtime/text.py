"""Text as it may be stored, shown and measured."""

import os
import re

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_LETTER_RUN = re.compile(r"[A-Za-z]{1,3} ?")
_SECRET_NAME = re.compile(r"_(API_KEY|TOKEN|SECRET|PASSWORD|DATABASE_URL)$")
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]+@")


def clean(text: str) -> str:
    """Drop what PostgreSQL and UTF-8 refuse, and the control codes that a terminal would obey."""
    return _UNSTORABLE.sub("", text)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(clean(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def describe(problem: object) -> str:
    """One line about an error, without the credentials that providers like to echo."""
    text = _URL_PASSWORD.sub("", str(problem) or type(problem).__name__)
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, f"${name}")
    return one_line(text, 500)


def estimate_tokens(text: str) -> int:
    """A typical count with no tokenizer to download: four ASCII characters, or one CJK character, a token."""
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return (len(text) + extra_bytes * 3 // 2) // 4 + 1


def most_tokens(text: str) -> int:
    """A count that tokenizers stay under, for budgets: three letters, one digit or one sign a token."""
    rest, letter_runs = _LETTER_RUN.subn("", text)
    return letter_runs + (len(rest) + len(rest.encode(errors="replace"))) // 2 + 16
