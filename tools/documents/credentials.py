"""Credentials in the user's files, which are never shown to a model unless the user names the file."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from .document import ParsedFile, Unreadable
from .password_blocks import values_near
from .password_columns import values_under
from .passwords import Kind, Span, is_made_up, is_real, labels_in, values_after
from .webpage import whole_page_text

_NAME = re.compile(
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)[\w.-]*|kubeconfig|htpasswd|_netrc|pgpass(?:\.conf)?"
    r"|.*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx?|ovpn|tfstate|tfvars|kubeconfig|htpasswd)"
    r"(?:\.(?:bak|backup|old|orig|local|json))?"
    r"|(?:.*[._-])?(?:credentials?|secrets?|service[_-]?account|client_secret.*)(?:\.\w+)?"
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml)"
    r"|(?:credentials|secrets?|passwords?|api[_-]?keys?|.*accesskeys)(?:\.(?:txt|csv|xlsx?|json|ya?ml))?",
    re.IGNORECASE,
)
# Each pattern opens with fixed text, which the regular expression engine finds many times faster than alternatives.
_KEYS = [
    re.compile(pattern)
    for pattern in (
        r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]+: .{1,80}+){1,99}+([A-Za-z0-9+/]{20,})",
        r"PuTTY-User-Key-File-(\d: .+)",
        r"AGE-SECRET-KEY-([A-Z0-9]{50,})",
        r"AKIA(?<!\wAKIA)([A-Z0-9]{16})\b",
        r"AIza(?<![\w+/]AIza)([\w-]{35})(?![\w+/])",
        r"gh(?<!\wgh)[pousr]_(\w{36,})",
        r"github_pat_(\w{40,})",
        r"glpat-([\w-]{20,})",
        r"hf_(?<!\whf_)([A-Za-z]{34})\b",
        r"sk-(?<![\w=/-]sk-)(?=[\w-]{0,40}[A-Za-z0-9]{20})([\w-]{32,})",
        r"k_live_(\w{20,})",
        r"tvly-([\w-]{28,})",
        r"xox[abprs]-(\d[\w-]{20,})",
        r"hooks\.slack\.com/services/([\w/]{40,})",
    )
]
_SETTINGS_FILE = re.compile(r".*\.(?:ya?ml|toml|ini|cfg|cnf|conf|properties)", re.IGNORECASE)
_PROSE_FILE = re.compile(r".*\.(?:md|markdown|txt|text|rst|adoc|org)|[^.]*", re.IGNORECASE)
_WEB_PAGE = re.compile(r".*\.x?html?", re.IGNORECASE)
_TEXT_OF_AN_ELEMENT = re.compile(r">\s*+([^<>]*[^<>\s])")
_LINE_END = re.compile(r"\r\n?|\n")
_HOLDS_ONE = "it holds a key or a password. To have it read, name the file itself"
_MOST_BLANKED, _MOST_REPEATS, _SHORTEST_REPEATED = 5, 3, 6
BLANK = "(withheld)"


class Withheld(Unreadable):
    def __init__(self, reason: str) -> None:
        super().__init__(f"withheld, as {reason}")


def withhold_credentials(name: str, text: str = "") -> None:
    """Raises `Withheld` if a file's name, or its text, shows that it holds credentials."""
    if blanked(name, text) != text:
        raise Withheld(_HOLDS_ONE)


def with_passwords_blanked(name: str, document: ParsedFile) -> ParsedFile:
    title, _, text = blanked(name, f"{document.title}\n\n{document.text}", document.code).partition("\n\n")
    if (title, text) == (document.title, document.text):
        return document
    unread = (*document.unread, "passwords in it are withheld. To have them read, name the file itself")
    return replace(document, title=title, text=text, unread=unread)


def blanked(name: str, text: str, is_code: bool | None = None) -> str:
    """The text line for line, with `BLANK` for each password.

    A file with a key, a password among settings or a list of passwords is `Withheld`: it is likely to hold more.
    """
    if _NAME.fullmatch(name):
        raise Withheld("its name is that of a credentials file. To have it read, name the file itself")
    is_settings = bool(_SETTINGS_FILE.fullmatch(name))
    is_delimited = is_code is None and name.lower().endswith((".csv", ".tsv"))
    is_web_source = is_code is None and bool(_WEB_PAGE.fullmatch(name))
    is_code = not _PROSE_FILE.fullmatch(name) if is_code is None else is_code
    keys = (found[1] for pattern in _KEYS for found in pattern.finditer(text))
    places = _places(text, "settings" if is_settings else "code" if is_code else "prose", is_delimited)
    places.update(_shown_by_the_page(text) if is_web_source and labels_in(text) else ())
    values = Counter(text[start:end] for start, end in places)
    if any(map(is_real, keys)) or len(values) > (0 if is_settings else _MOST_BLANKED):
        raise Withheld(_HOLDS_ONE)
    # A command may repeat a password without calling it one, but "postgres" all over a file is only a word.
    for value, count in values.items():
        if len(value) >= _SHORTEST_REPEATED and (is_made_up(value) or text.count(value) - count <= _MOST_REPEATS):
            places |= {found.span() for found in re.finditer(re.escape(value), text)}
    pieces, position = list[str](), 0
    for start, end in sorted(places):
        pieces += [text[position:start], BLANK, *_LINE_END.findall(text, start, end)] if start >= position else []
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _places(text: str, kind: Kind, is_delimited: bool = False) -> set[Span]:
    labels = labels_in(text)
    places = {*values_after(labels, text, kind), *values_under(labels, text, is_delimited=is_delimited)}
    return places.union(values_near(labels, places, text) if kind == "prose" else ())


def _shown_by_the_page(source: str) -> Iterator[Span]:
    """Tags part a label from its value, so the values are found in the page's text, and then in its source."""
    text = ""
    with suppress(Unreadable):
        text = whole_page_text(source, "")
    values = {text[start:end].replace("\\|", "|") for start, end in _places(text, "prose")}
    elements = [(html.unescape(one[1]).strip(), one.span(1)) for one in _TEXT_OF_AN_ELEMENT.finditer(source) if values]
    if len(values) > _MOST_BLANKED:
        raise Withheld(_HOLDS_ONE)
    for value in values:
        spelt = re.finditer(f"{re.escape(value)}|{re.escape(html.escape(value, quote=False))}", source)
        if not (places := [place for shown, place in elements if shown == value] or [one.span() for one in spelt]):
            raise Withheld(_HOLDS_ONE)  # Tags or entities break it up.
        yield from places
