"""Which language a text is in. A question is short, so this goes by script, function words and telling letters."""

import re
import unicodedata
from collections import Counter

from .function_words import FUNCTION_WORDS
from .plain import HAN

# The languages that fanfold has phrases in, each with the names that a user may give it by.
LANGUAGES = {
    "en": "english englisch anglais inglés inglês inglese 英语 英文 英語",
    "ar": "arabic العربية عربي",
    "de": "german deutsch",
    "es": "spanish español espanol castellano",
    "fr": "french français francais",
    "hi": "hindi हिन्दी हिंदी",
    "id": "indonesian indonesia",
    "it": "italian italiano",
    "ja": "japanese 日本語",
    "ko": "korean 한국어",
    "pt": "portuguese português portugues",
    "ru": "russian русский",
    "tr": "turkish türkçe turkce",
    "vi": "vietnamese việt",
    "zh": "chinese mandarin 中文 汉语 漢語",
}

_TELLING_LETTERS = {
    "de": "[ßäöü]",
    "es": "ñ|ción",
    "fr": "[œêëîû]",
    "pt": "[ãõ]",
    "tr": "[ğışöü]",
    "vi": "[ơư\u1ea0-\u1ef9]",
    "other": "[åæøąęłńśżźčěřůšžșțőű]|ää",
}
# For each script: its letters, how many of them say as much as a word, and what shows another language of that script.
_SCRIPTS = {
    "zh": (f"[{HAN}]", 2, None),
    "ja": ("[\u3041-\u30fa]", 2, None),
    "ko": ("[\uac00-\ud7a3]", 3, None),
    "ru": ("[\u0400-\u04ff]", 6, r"[\u0452-\u04ff]|ъ[^еёюя]|\b(?:що|як|какво|колко|кой)\b"),
    "ar": ("[\u0600-\u06ff]", 5, "[\u0679-\u06d3]"),
    "hi": ("[\u0900-\u097f]", 5, "ळ|आहे|छन्|(?<!\\S)छ(?![\u0900-\u0963])"),
    "el": ("[\u0370-\u03ff]", 6, None),
    "he": ("[\u0590-\u05ff]", 5, None),
    "th": ("[\u0e00-\u0e7f]", 5, None),
}
_NOT_OWN_WORDS = re.compile(r'https?://[!-~]+|`[^`]*`|"[^"]*"|“[^“”]*”|«[^«»]*»')
# Other capitalised words are mostly names, which say nothing of the language around them. Nor does the "com" of
# an address, or the "os" of code.
_FIRST_OR_LOWER_CASE_WORD = re.compile(
    r"\A\W*[A-Za-zÀ-ỹ][a-zß-ɏḀ-ỹ]*|(?<![A-Za-zÀ-ɏḀ-ỹ./@_])[a-zß-ɏḀ-ỹ]++(?![_(]|\.\w)"
)
_GREEK_OR_CYRILLIC_NAME = re.compile(r"(?<=\s)[\u0391-\u03a9\u0400-\u042f]\w*")
_SAMPLE = 20_000
_SMALLEST_SHARE = 0.2


def language_of(setting: str | None, *texts: str) -> str:
    """The language to answer in: the one that `setting` names, or else that of the first text to show one, or "en"."""
    shown = (found[0] for text in texts if (found := languages_in(_NOT_OWN_WORDS.sub(" ", text[:_SAMPLE]))))
    found = _named(setting) if setting else next(shown, None)
    return found if found in LANGUAGES else "en"


def languages_in(text: str) -> list[str]:
    """The codes of the languages that make up a fair share of a text, commonest first. Empty if nothing shows one."""
    text = unicodedata.normalize("NFKC", text[:_SAMPLE])
    words = [word.lower().lstrip("¿¡*#-> \n") for word in _FIRST_OR_LOWER_CASE_WORD.findall(text)]
    latin = _latin_language(words, text)
    if text.isascii():
        return [latin] if latin else []
    unnamed = _GREEK_OR_CYRILLIC_NAME.sub("", text)
    sizes = {code: len(re.findall(letters, unnamed)) / per_word for code, (letters, per_word, _) in _SCRIPTS.items()}
    if sizes["ja"] > sizes["zh"] / 10:
        sizes["ja"] += sizes.pop("zh")
    if latin:  # Without function words, Latin letters are only terms, which every language borrows.
        sizes[latin] = len(words)
    least = max(_SMALLEST_SHARE * sum(sizes.values()), 1)
    present = sorted((code for code, size in sizes.items() if size >= least), key=lambda code: -sizes[code])
    return ["other" if _is_a_neighbour(code, text) else code for code in present]


def _latin_language(words: list[str], text: str) -> str | None:
    counts, after_first = Counter(words), " ".join(words[1:200])
    seen = set(counts)
    scores = Counter({code: sum(map(counts.__getitem__, common & seen)) for code, common in FUNCTION_WORDS.items()})
    scores.update(code for code, letters in _TELLING_LETTERS.items() if re.search(letters, after_first))
    if "¿" in text:
        scores["es"] += 1
    (best, most), (_, next_most) = scores.most_common(2)
    # One clue proves nothing: "die casting" is English.
    return best if most > max(next_most, 1) else None


def _is_a_neighbour(code: str, text: str) -> bool:
    giveaway = code in _SCRIPTS and _SCRIPTS[code][2]
    return bool(giveaway and re.search(giveaway, text.lower()))


def _named(setting: str) -> str | None:
    name = unicodedata.normalize("NFC", setting).strip().lower()
    if tag := re.fullmatch(r"([a-z]{2})(?:[-_][\w.-]+)?", name):
        return tag[1]
    return next((code for code, names in LANGUAGES.items() if any(word in name for word in names.split())), None)
