"""Finds passwords by their labels: a key, a flag or an element, and then the value that it names."""

import re
from collections.abc import Iterator
from typing import Literal

Span = tuple[int, int]
Kind = Literal["settings", "prose", "code"]

# Each pattern opens with fixed text, which the regular expression engine finds many times faster than alternatives.
_IN_OTHER_LANGUAGES = ("kennwort", "wachtwoord", "mot de passe", "contraseña", "пароль", "密[码碼]", "パスワード")
_PASSWORD_LABELS = ("pass(?:w(?:or)?d|wort|ord|[ _-]?phrase|code)", *_IN_OTHER_LANGUAGES)
# These also name other things, so what follows must look random. The tokens that page through a list open nothing.
_KEY_LABELS = (
    "pass(?<![a-z]pass)",
    "pw(?:d|(?<![a-z]pw))",
    "secret(?:[_ -]?access)?(?:[_ -]?key(?:_base)?)?",
    "api[_ -]?key",
    "accountkey",
    "client-key-data",
    "token",
    r"authorization(?=\W{1,6}(?:bearer |basic |token |\w{20}))",
)
_OTHER_TOKEN = re.compile(r"(?:page|next|continuation|request|client|publickey)[_-]?token$")
_LABELS = [re.compile(label + r"\d?(?![a-z0-9_])") for label in (*_PASSWORD_LABELS, *_KEY_LABELS)]
_PASSWORD = re.compile("|".join(_PASSWORD_LABELS), re.IGNORECASE)
# What joins a label to its value, and then the value up to its delimiter.
_VALUE = re.compile(
    r"""(?: (?P<element> (?:[ ][\w:]+="[^"<>]{0,80}")* > \s{0,40} (?:<!\[cdata\[)? (?=[^<]{1,200}</) )
          | ["']? ,? \s{1,40} "?value"? [ ]?[:=][ ]?                        # name="password" value="..."
          | (?: [ ]\([^()\n]{1,30}\) | [ ]for[ ][^\n.:=]{1,40}? | :[ ]?\w+(?=[ ]=[ ]["']) )?  # a remark or a type
            ["'`*\]]{0,3} [ \t]{0,40}
            (?: (?::=|=>|[:=](?![:=<])) (?:\*\*(?=[ ]))?
              | (?<=[ ]) (?: \| | (?P<sentence>is|was):? ) (?=[ ]) ) [ \t]{0,40}
          | (?P<beside> [ ][-–][ ] | [,;\t](?=[^\s,;]+\r?(?:\n|$)) | :?(?:</?\w+[^<>]{0,80}>\s{0,40}){1,4} )
          | (?P<space> [ ] ) )
        (?: [bru]? (?P<quote>["'`“]) )? (?: (?:bearer|basic|token)[ ] )?
        (?P<value> (?(quote) (?:(?!(?P=quote))[^\r\n”]){1,2000}+ (?=["'`”])
                 | (?(element) [^<\]\r\n]{1,200}+ | [^\s\u3000-\u9fff\uff00-\uffef]{1,2000}+ ) ) )""",
    re.VERBOSE,
)
_IN_AN_ADDRESS = re.compile(r"://[\w.%-]{0,64}:([^\s@/]{6,99})(?=@)")
_COMMANDS = (r"mysql\w*(?: .{0,200}?)? -p", r"""curl(?: .{0,200}?)?\s(?:-u ?|--user[ =])["']?[\w.@-]{1,64}:""")
_BY_PLACE = [_IN_AN_ADDRESS, *(re.compile(command + r"""["']?([^\s"'`<]{4,99})""") for command in _COMMANDS)]
# What is said of a password, and what is locked by one that people tell each other.
_STATE = re.compile(
    r"(?i)none|null|true|false|empty|blank|same|free|wrong|below|above|weak|strong|long|short|secret|private|correct|text"
    r"|here|todo|unset|bytes|bool|pass|value|input|\w+(?:ed|ing|able|ible|al|ive|ory|own|ten|ly|less|ure|id|ect)"
)
_SHARED = re.compile(r"\b(?:wi-?fi|wlan|guest|alarm|door|router) $")
_NEXT_SETTING = re.compile(r"[;&,][\w ]{1,40}=")
_END_OF_A_BARE_VALUE = re.compile(r"""\\n|</|[.,;:)}]{0,3}(?:["'`]\W{0,9})?$""")
# The end of the line, a remark, or the end of a table's row that is not its header.
_NOTHING_MORE = re.compile(r"(?: \([^()\n]*\))?[ \t\r]*(?:\n|$)|[ \t]+#| \|[ \r]*(?:\n(?!\|? ?:?--)|$)")
_MORE_WORDS = re.compile(r"(?: [a-z]+){2,11}(?=[ \t]*(?:[\r\n#]|$))")
_PLACEHOLDER = re.compile(
    r"(?i:xxxx|example$|^string$|^(?:your|change|example|dummy|my(?:[_-]|pass|secret|token|key)))|\*\*\*|\.\.\.|…"
    r"|^[$%](?:[{(]|[A-Za-z_:]+\d?%?$|[A-Z_\d]+$)|\{[\w.]*\}|^[!*&][a-z_]+$"  # filled in later
    r"""|^[<{]|^[(\[](?:\D*$|.*")"""  # a remark or code
    r"|://|^~?/[a-z]+/|^0x[\da-fA-F]{1,8}$|^[\s,.)\\|]|^\+.*\+$|[\s:]$"  # a place, a constant, what parts two strings
)
_EXPRESSION = re.compile(
    r"[*&!@:-]?[A-Za-z_]+(?:(?:[._]|->|::)[A-Za-z_]\w*)+(?:$|[(\[])|[A-Za-z_]+[(\[]|[a-z]\w*(?:[(\[]|\.[a-z_]+$)"
    r"|.*[(\[{]$|[a-z]+\d?(?:_[a-z]+|_\d)+$|passw[a-z]+\d$"
)
# Such as "8-character", "AES-256", "ApiKeyOfTheDay" and "Int32(5)".
_COMPOUND = re.compile(r"\w{1,8}-[a-z]{4,}|[A-Z]+-\d+|(?:[A-Z][a-z]+)+|\w+\(.*\)")
_SHORTEST_NUMBER, _SHORTEST_WORD, _SHORTEST_KEY = 4, 6, 8


def labels_in(text: str) -> list[re.Match[str]]:
    lower = text.replace("İ", "I").replace("：", ":").lower()  # İ would grow, and so shift the places.
    return [found for pattern in _LABELS for found in pattern.finditer(lower)]


def values_after(labels: list[re.Match[str]], text: str, kind: Kind) -> Iterator[Span]:
    """Also the passwords in addresses and commands, which their place labels."""
    for label in labels:
        if (found := _VALUE.match(label.string, label.end())) and (span := _value_of(label, found, text, kind)):
            yield span
    yield from (found.span(1) for place in _BY_PLACE for found in place.finditer(text) if is_password(found[1]))


def _value_of(label: re.Match[str], found: re.Match[str], text: str, kind: Kind) -> Span | None:
    (start, end), before = found.span("value"), label.string[max(label.start() - 30, 0) : label.start()]
    name, joint = text[slice(*label.span())], text[label.end() : start]
    is_flag = bool(re.search(r"(?<![\w-])--?(?:\w+-)*$", before))
    is_bare = not (found["quote"] or found["element"])
    if found["space"] and not (is_flag or (found["quote"] == "'" and has_label(name))):  # The second is SQL's way.
        return None
    if found["element"] and not re.search(r"<[\w:.-]*$", before):
        return None
    for delimiter in (_NEXT_SETTING, _END_OF_A_BARE_VALUE)[joint != "=" :] if is_bare else ():
        end = stop.start() if (stop := delimiter.search(text, start, end)) else end
    value = text[start:end]
    # A flag, a connection string, the environment and a person's note have no variables, or mark them with a sign.
    is_assigned = joint == "=" and (is_flag or before.endswith(";") or text.startswith(";", end) or name.isupper())
    is_noted = kind == "settings" or (kind == "prose" and name[0].isupper() and "=" not in joint)
    if is_bare and not (is_assigned or is_noted) and _EXPRESSION.match(value):
        return None
    if not has_label(name):
        opens_nothing = (kind == "code" and joint.endswith(" = ")) or _OTHER_TOKEN.search(before + label[0])
        return (start, end) if is_key(value) and not opens_nothing else None
    if is_bare and value.islower() and (kind == "settings" or "phrase" in label[0]) and not found["sentence"]:
        end = words.end() if kind != "code" and (words := _MORE_WORDS.match(text, end)) else end
    # A plain word counts only where it can be neither a variable nor the start of a sentence.
    is_alone = kind != "code" and bool(_NOTHING_MORE.match(text, end))
    if found["sentence"]:  # A line may end anywhere in a sentence.
        is_alone = text[end : end + 4].replace("\r", "")[:2] in ("", "\n", "\n\n")
    # So does a short one, or one that ends a sentence on such a lock, unless it describes the password.
    is_told = (is_alone and joint == ": ") or (_SHARED.search(before) and text[end : end + 2].rstrip() == ".")
    if kind == "prose" and is_told and is_password(value, _SHORTEST_NUMBER) and not _STATE.fullmatch(value):
        return start, end
    is_literal = not is_bare or is_assigned or is_alone or (value.isdigit() and len(value) >= _SHORTEST_WORD)
    is_loose = found["beside"] or (found["space"] and " " in value)
    return (
        (start, end) if is_password(text[start:end]) and (is_made_up(value) or (is_literal and not is_loose)) else None
    )


def has_label(text: str) -> bool:
    return bool(_PASSWORD.search(text))


def is_real(value: str) -> bool:
    return not _PLACEHOLDER.search(value if " " in value else value[:40])


def is_password(value: str, shortest_word: int = _SHORTEST_WORD) -> bool:
    """People choose these, so one may be any text that neither stands for a password nor speaks of one."""
    if len(value) < (_SHORTEST_NUMBER if any(map(str.isdigit, value)) else shortest_word) or not is_real(value):
        return False
    return is_made_up(value) or (any(map(str.isalnum, value)) and not has_label(value))


def is_key(value: str) -> bool:
    is_one_run = bool(re.fullmatch(r"[\w.+/=!@#$%^&*~:|-]+", value, re.ASCII)) and not _EXPRESSION.match(value[:30])
    return len(value) >= _SHORTEST_KEY and is_one_run and is_real(value) and is_made_up(value)


def is_made_up(value: str) -> bool:
    """Not a word or a name: it mixes letters with digits, or its case changes every few letters."""
    if " " in value or not any(map(str.isalpha, value)) or _COMPOUND.fullmatch(value):
        return False
    return any(map(str.isdigit, value)) or len(re.findall("[a-z][A-Z]", value)) > max(3, len(value) / 6)
