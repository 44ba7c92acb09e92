"""Which of the user's files are credentials, and so are never shown to a model unless the user names them."""

import re
from collections.abc import Iterator
from itertools import chain

from .document import Unreadable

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
        r"PASSWORD=([^\s$<{(,]{8,200}+)(?:\r|\n|$)",
    )
]
# A setting such as `DB_PASSWORD=...` or `"api_key": "..."`, and the password in an address. Each is found by the fixed
# text that it opens with, in lower case.
_ASSIGNED = (
    r"""(?:[_-]?(?:access[_-]?)?key(?:[_-]base)?)?["']?[ \t]{0,40}[:=][ \t]{0,40}"""
    r"""(["'])?(?!\$)(eyj[\w.-]{40,2000}+|[\w+/=!@#$%^&*~-]{8,200}+)(?(1)\1|[ \t]{0,40}(?:[\r\n#]|$))"""
)
_SETTINGS = [
    re.compile(r"://[\w.%-]{0,64}:(?!\$)([^\s@/<{]{6,99})@"),
    re.compile("passw(?:or)?d" + _ASSIGNED.replace("{8,", "{6,")),  # People choose shorter ones than machines do.
    *(re.compile(name + _ASSIGNED) for name in ("secret", "token", "api[_-]?key", "accountkey", "client-key-data")),
]
_PLACEHOLDER = re.compile(r"(?i:xxxx|^(?:your|change|example|dummy|my(?:[_-]|pass|secret|token|key)))|\*\*\*")
_IDENTIFIER = re.compile(r"_*[A-Za-z]+(?:_[A-Za-z]+\d{0,3})+|_*[A-Za-z]+")


class Withheld(Unreadable):
    def __init__(self, reason: str) -> None:
        super().__init__(f"withheld, as {reason}")


def withhold_credentials(name: str, text: str = "") -> None:
    """Raises `Withheld` if a file's name, or its text, shows that it holds credentials."""
    if _NAME.fullmatch(name):
        raise Withheld("its name is that of a credentials file. To have it read, name the file itself")
    keys = (found[1] for pattern in _KEYS for found in pattern.finditer(text))
    if any(not _PLACEHOLDER.search(value[:40]) for value in chain(keys, _settings_written_out(text))):
        raise Withheld("it holds a key or a password. To have it read, name the file itself")


def _settings_written_out(text: str) -> Iterator[str]:
    """The values that mix letters with digits, or capitals with small letters, and are not names in code."""
    lower = text.replace("İ", "I").lower()  # The one letter that would grow, and so shift the places.
    for found in (found for pattern in _SETTINGS for found in pattern.finditer(lower)):
        value = text[slice(*found.span(found.re.groups))]
        is_literal = found.re.groups == 1 or found[1]
        is_mixed = value[1:] not in (value[1:].lower(), value[1:].upper())
        has_digit = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
        if (has_digit or is_mixed) and ((is_literal and "_" not in value) or not _IDENTIFIER.fullmatch(value)):
            yield value
