"""Credentials in the user's files, which are never shown to a model unless the user names the file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from .document import ParsedFile, Unreadable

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
# A setting such as `DB_PASSWORD=...` or `"api_key": "..."`. Each is found by the fixed text that it opens with, in
# lower case. Group 1 is its quotation mark, if it has one.
_ASSIGNED = (
    r"""(?:[_-]?(?:access[_-]?)?key(?:[_-]base)?)?["']?[ \t]{0,40}[:=][ \t]{0,40}"""
    r"""(["'])?(?!\$)(?P<value>eyj[\w.-]{40,2000}+|[\w+/=!@#$%^&*~-]{8,200}+)(?(1)\1|[ \t]{0,40}(?:[\r\n#]|$))"""
)
# People choose shorter ones than machines do, and of any characters.
_PASSWORD = re.compile(
    r"""passw(?:or)?d(?:["']|\*\*)?[ \t]{0,40}[:=](?:\*\*)?[ \t]{0,40}(["'`])?"""
    r"""(?P<value>(?(1)[\w!@#][^\r\n"'`{]{5,200}+|(?!\$)[\w+/=!@#$%^&*~-]{6,200}+))(?(1)\1|[ \t]{0,40}(?:[\r\n#]|$))"""
)
_IN_THE_ENVIRONMENT = re.compile(r"PASSWORD=([^\s$<{(,\"']{8,200}+)(?:\r|\n|$)")
_SECRETS = [re.compile(name + _ASSIGNED) for name in ("secret", "api[_-]?key", "accountkey", "client-key-data")]
_TOKEN = re.compile("token" + _ASSIGNED)
# The tokens that page through a list, or tell requests apart, open nothing.
_OTHER_TOKEN = re.compile(r"(?:page|next|continuation|request|client|publickey)[_-]?$")
_IN_AN_ADDRESS = re.compile(r"://[\w.%-]{0,64}:(?!\$)(?P<value>[^\s@/<{]{6,99})@")
_IN_A_SENTENCE = re.compile(
    r"""password (?:for [^\n.]{1,40}? )?(?:is|was):? (["'`“])?(?P<value>[\w+/=!@#$%^&*~-]{6,99}+)"""
    r"""(?=(\r?\n\r?\n|\s*\Z)|)"""
)
_PLACEHOLDER = re.compile(
    r"(?i:xxxx|example$|^(?:your|change|example|dummy|my(?:[_-]|pass|secret|token|key)))|\*\*\*|^0x[\da-fA-F]{1,8}$"
)
_IDENTIFIER = re.compile(r"_*[A-Za-z]+(?:_[A-Za-z]+\d{0,3})+|_*[A-Za-z]+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SETTINGS_FILE = re.compile(r".*\.(?:ya?ml|toml|ini|cfg|cnf|conf|properties)", re.IGNORECASE)
_PROSE_FILE = re.compile(r".*\.(?:md|markdown|txt|text|rst|adoc|org)|[^.]*", re.IGNORECASE)
_HOLDS_ONE = "it holds a key or a password. To have it read, name the file itself"
_MOST_BLANKED, _MOST_REPEATS_OF_A_WORD = 5, 3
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
    is_code = not is_settings and (not _PROSE_FILE.fullmatch(name) if is_code is None else is_code)
    keys = (found[1] for pattern in _KEYS for found in pattern.finditer(text))
    places = {(start, end) for start, end in _written_out(text, is_code) if _is_real(text[start:end])}
    values = Counter(text[start:end] for start, end in places)
    if any(map(_is_real, keys)) or len(values) > (0 if is_settings else _MOST_BLANKED):
        raise Withheld(_HOLDS_ONE)
    # A command may repeat a password without calling it one, but "postgres" all over a file is only a word.
    for value, count in values.items():
        if not (value.isalpha() and value.islower()) or text.count(value) - count <= _MOST_REPEATS_OF_A_WORD:
            places |= {found.span() for found in re.finditer(re.escape(value), text)}
    pieces, position = list[str](), 0
    for start, end in sorted(places):
        pieces += [text[position:start], BLANK] if start >= position else []
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _is_real(value: str) -> bool:
    return not _PLACEHOLDER.search(value[:40])


def _written_out(text: str, is_code: bool) -> Iterator[tuple[int, int]]:
    """People make up passwords and secrets, so those may look like anything. A token is not words."""
    lower = text.replace("İ", "I").lower()  # The one letter that would grow, and so shift the places.

    def values(*patterns: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str]]]:
        found = (match for pattern in patterns for match in pattern.finditer(lower))
        return ((text[slice(*match.span("value"))], match) for match in found)

    for value, found in values(_PASSWORD, *_SECRETS, _TOKEN, _IN_AN_ADDRESS):
        is_literal = found.re is _IN_AN_ADDRESS or found[1]
        is_name = _IDENTIFIER.fullmatch(value) and not (is_literal and "_" not in value)
        if found.re is _TOKEN and (
            _is_words(value) or _OTHER_TOKEN.search(lower, max(found.start() - 20, 0), found.start())
        ):
            continue
        # In quotation marks, or outside code, a plain word cannot be a variable.
        is_plain = found.re in (_PASSWORD, _IN_AN_ADDRESS) and (is_literal or not is_code) and value.isascii()
        if (is_plain and "passw" not in value.lower()) or (_is_mixed(value) and not is_name and " " not in value):
            yield found.span("value")
    # A plain word counts if it is quoted, or set down with no full stop, unlike "The password is required."
    for value, found in values(_IN_A_SENTENCE):
        if _has_digits_and_letters(value) or found[1] or found[3] is not None:
            yield found.span("value")
    yield from (found.span(1) for found in _IN_THE_ENVIRONMENT.finditer(text))


def _has_digits_and_letters(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_mixed(value: str) -> bool:
    return _has_digits_and_letters(value) or value[1:] not in (value[1:].lower(), value[1:].upper())


def _is_words(value: str) -> bool:
    """In random letters, the case changes every two or so."""
    words = _WORD.findall(value)
    return not any(map(str.isdigit, value)) and len("".join(words)) > 3 * len(words)
