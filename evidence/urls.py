"""URLs, normalised for comparing and escaped for printing."""

import re
import string
from contextlib import suppress
from urllib.parse import SplitResult, quote, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21}
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
# Reserved in theory, but sites and `markdown_url` spell these both ways.
_SAME_ENCODED_OR_NOT = _UNRESERVED | frozenset("!$'()*,:@")
_TRACKING_PARAMETER = re.compile(
    r"utm_\w+|(?:g|d|fb|ms|tw|tt|y)clid|msclkid|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id|mkt_tok"
    r"|_ga|_gl|_hsenc|_hsmi|ref_src|spm",
    re.IGNORECASE,
)
# A short value, as in "token=BTC" or "key=ABC-123", names a thing and opens nothing.
_KEY_PARAMETER = re.compile(
    r"(?<=[?&])[\w-]*(?:(?:password|passwd|pwd)=[^&#]+|(?:token|key|secret|signature|sig|credential)=[^&#]{12,})&?",
    re.IGNORECASE,
)
_PERCENT_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})?")
_UNSAFE_IN_MARKDOWN = re.compile(r"""[\s\x00-\x1f\x7f-\x9f()<>,"`\\|\u202a-\u202e\u2066-\u2069\ud800-\udfff]""")
_BRACKET = re.compile(r"[\[\]]")
_IPV6_ORIGIN = re.compile(r"\w+://\[[0-9A-Fa-f:.]+\]")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")


def url_key(url: str) -> str:
    """A key that is equal for two spellings of one page. It is for comparing, never for fetching or printing."""
    url = url.strip()
    try:
        parts = urlsplit(f"http://{url}" if url.lower().startswith("www.") else url)
        host = _host(parts)
    except ValueError:
        return url.partition("#")[0]
    scheme = "https" if parts.scheme == "http" else parts.scheme
    origin = f"{scheme}://{host}" if host or scheme == "file" else f"{scheme}:"
    path = _canonical_encoding(parts.path).rstrip("/")
    query = _query(parts.query)
    # In a single-page application, such a fragment names another page.
    route = f"#{parts.fragment}".rstrip("/") if re.match(r"!?/.", parts.fragment) else ""
    return f"{origin}{path}?{query}{route}" if query else f"{origin}{path}{route}"


def without_keys(url: str) -> str:
    """Without the passwords, tokens and signatures in its query, which would let any reader in."""
    shown = _KEY_PARAMETER.sub("", url)
    return url if shown == url else re.sub(r"[?&](?=#|$)", "", shown)


def markdown_url(url: str) -> str:
    """The same address, spelt so that it survives as a link destination, in a table cell too."""
    url = _UNSAFE_IN_MARKDOWN.sub(_percent_encoded, url.strip())
    origin = match[0] if (match := _IPV6_ORIGIN.match(url)) else ""
    url = origin + _BRACKET.sub(_percent_encoded, url.removeprefix(origin))
    return _ENTITY_START.sub("&amp;", url)


def _host(parts: SplitResult) -> str:
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    if parts.scheme == "file" and host == "localhost":
        return ""
    # The codec follows IDNA 2003, which would fold these into the letters of another domain.
    if not host.isascii() and not set(host) & set("ßς\u200c\u200d"):
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    if ":" in host:
        host = f"[{host}]"
    if parts.port not in (None, _DEFAULT_PORTS.get(parts.scheme)):
        host = f"{host}:{parts.port}"
    user, at, _ = parts.netloc.rpartition("@")
    return f"{user}{at}{host}"


def _query(query: str) -> str:
    pairs = [_canonical_encoding(pair.replace("+", " ")).replace("%2F", "/") for pair in query.split("&") if pair]
    kept = [pair for pair in pairs if not _TRACKING_PARAMETER.fullmatch(_name(pair))]
    return "&".join(sorted(kept, key=_name))


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _canonical_encoding(text: str) -> str:
    return _PERCENT_ESCAPE.sub(_canonical_escape, quote(text, safe="%/&=+;?!$'()*,:@", errors="surrogatepass"))


def _canonical_escape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return "%25"
    character = chr(int(escape[1], 16))
    return character if character in _SAME_ENCODED_OR_NOT else escape[0].upper()


def _percent_encoded(match: re.Match[str]) -> str:
    return quote(match[0], safe="", errors="surrogatepass")
