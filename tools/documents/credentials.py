"""Which of the user's files are credentials, and so are never shown to a model unless the user names them."""

import re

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
        r"://[\w.%-]{0,64}:(?=[^\s@/]{0,99}\d)(?=[^\s@/]{0,99}[A-Za-z])([^\s@/$<{]{8,99})@",
    )
]
# Tried on lower-case text: a setting such as `DB_PASSWORD=...` or `"api_key": "..."` whose value is written out.
_SETTINGS = [
    re.compile(
        rf"""{name}(?:[_-]?(?:access[_-]?)?key(?:[_-]base)?)?["']?[ \t]{{0,40}}[:=][ \t]{{0,40}}"""
        r"""(["'])?(?=[^\s"']{0,99}\d)(?=[^\s"']{0,99}[a-z])(eyj[\w.-]{40,2000}+|[\w+/=!@#%^&*~-]{8,200}+)"""
        r"(?(1)\1|[ \t]{0,40}(?:[\r\n#]|$))"
    )
    for name in ("password", "passwd", "secret", "token", "api[_-]?key", "accountkey", "client-key-data")
]
_PLACEHOLDER = re.compile(r"(?i:xxxx|^(?:your|my|change|example|dummy))|\*\*\*|^[a-z]+(?:_[a-z]+\d{0,3})+$")


class Withheld(Unreadable):
    def __init__(self, reason: str) -> None:
        super().__init__(f"withheld, as {reason}")


def withhold_credentials(name: str, text: str = "") -> None:
    """Raises `Withheld` if a file's name, or its text, shows that it holds credentials."""
    if _NAME.fullmatch(name):
        raise Withheld("its name is that of a credentials file. To have it read, name the file itself")
    lower = text.lower()
    for searched, patterns in ((text, _KEYS), (lower, _SETTINGS)):
        for found in (found for pattern in patterns for found in pattern.finditer(searched)):
            if not _PLACEHOLDER.search(found.groups()[-1][:40]):
                raise Withheld("it holds a key or a password. To have it read, name the file itself")
