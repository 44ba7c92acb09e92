"""Which language to answer in. A question is short, so this goes by script, question words and telling letters."""

import re
import unicodedata
from collections import Counter

# Each code with the names that a user may give it by.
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

# "other" holds neighbours that have no translation, which would otherwise pass for one that has.
_COMMON_WORDS = {
    "en": """the of and in to a is are was were what which who how why when where does do did has have for with on
        about between many much from by it there compare explain summarize summarise should can i as an me no""",
    "de": """der die das den dem des ein eine einen einer und ist sind war was wie wer wo wann warum welche welcher
        welches wurde wird hat haben gibt es von mit für im in an am auf zu zum zur bei nach über zwischen viele
        nicht ich sich man kann vergleiche erkläre""",
    "es": """el la los las un una de del y es son fue qué que cuál cuáles cómo como cuándo dónde quién cuánto cuánta
        cuántos cuántas cual por para en con a al se su hay entre sobre tiene más está no lo compara explica""",
    "fr": """le la les l un une des du de d et est sont a ont quel quelle quels quelles que qu qui quoi comment
        pourquoi quand où combien en dans pour par sur avec au aux ce il y entre ne pas à je moi se été""",
    "id": """apa apakah siapa bagaimana mengapa kenapa kapan berapa mana yang dan di ke dari untuk dengan adalah ini
        itu pada dalam antara tentang tidak ada saja jelaskan bandingkan""",
    "it": """il lo la i gli le l un una di del della dei delle degli dell e è sono ha che cosa cos qual quale quali
        come perché quando dove chi quanto quanti quante in nel nella per con da a al tra sul sulla si non più""",
    "pt": """o a os as um uma de do da dos das e é são foi tem que qual quais como quando onde quem quanto quantos
        quantas por em no na nos nas para com ao entre sobre se não mais há está""",
    "tr": """ne nedir nelerdir nasıl neden niçin kim kimdir kaç kaçtır hangi hangisi nerede kadar ve bir bu ile için
        mi mı mu mü en de da arasındaki hakkında var zaman""",
    "vi": "là gì của và có không nào bao nhiêu những các được trong cho về tại sao như thế ở",
    "other": """het een van wat hoe waarom welke zijn is de en in hoeveel voor er och är vad hur hva hvad hvor hvordan
        og av af på jest jak jakie czy się w z ile co je jaké kolik și este care cât din sunt mikä kuinka ja
        els amb quin quina és az hogy milyen""",
}
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_TELLING_LETTERS = {
    "de": "[ßäöü]",
    "es": "ñ|ción",
    "fr": "[œêëîû]",
    "pt": "[ãõ]",
    "tr": "[ğışöü]",
    "vi": "[ơư\u1ea0-\u1ef9]",
    "other": "[åæøąęłńśżźčěřůšžșțőű]|ää",
}
# A script, its most used language, and the letters or words that give away another.
_SCRIPTS = {
    "CJK": ("zh", "(?!)"),
    "HANGUL": ("ko", "(?!)"),
    "CYRILLIC": ("ru", r"[\u0452-\u04ff]|ъ[^еёюя]|\b(?:що|як|какво|колко|кой)\b"),
    "ARABIC": ("ar", "[\u0679-\u06d3]"),
    "DEVANAGARI": ("hi", "ळ|आहे|छन्|(?<!\\S)छ(?![\u0900-\u0963])"),
}
_NOT_OWN_WORDS = re.compile(r'https?://[!-~]+|`[^`]*`|"[^"]*"|“[^“”]*”|«[^«»]*»')
_SAMPLE = 2000


def language_of(setting: str | None, *texts: str) -> str:
    """The code of the language that `setting` names, or else of the first text that shows one; failing that, "en"."""
    found = _named(setting) if setting else next(filter(None, map(_written_in, texts)), None)
    return found if found in LANGUAGES else "en"


def _named(setting: str) -> str | None:
    name = unicodedata.normalize("NFC", setting).strip().lower()
    if tag := re.fullmatch(r"([a-z]{2})(?:[-_][\w.-]+)?", name):
        return tag[1]
    return next((code for code, names in LANGUAGES.items() if any(word in name for word in names.split())), None)


def _written_in(text: str) -> str | None:
    text = _NOT_OWN_WORDS.sub(" ", unicodedata.normalize("NFKC", text[:_SAMPLE]))
    # Capitalised words are mostly names, which say nothing of the language around them.
    prose = " ".join(word for word in text.split() if not _is_name(word) or text.lstrip().startswith(word)).lower()
    scripts = Counter(unicodedata.name(letter, "LATIN").split()[0] for letter in prose if letter.isalpha())
    del scripts["LATIN"]
    words = re.findall(r"[^\W\d_]+", prose)
    scores = Counter({language: len(common.intersection(words)) for language, common in _WORDS.items()})
    after_first = prose.partition(" ")[2]
    scores.update(language for language, letters in _TELLING_LETTERS.items() if re.search(letters, after_first))
    scores["es"] += "¿" in text
    (best, most), (_, next_most) = scores.most_common(2)
    # Latin text borrows a word or two of another script; other scripts borrow many Latin terms.
    if scripts.total() > (2 * len(words) if most > 1 else 6 * most + 1):
        return _by_script(scripts, text.lower())
    # One clue proves nothing: "die casting" is English.
    return best if most > max(next_most, 1) else None


def _is_name(word: str) -> bool:
    """In unspaced scripts, what starts with a name may be a whole sentence."""
    return word[0].isupper() and not any(unicodedata.category(letter) == "Lo" for letter in word)


def _by_script(scripts: Counter[str], text: str) -> str:
    if scripts["HIRAGANA"] + scripts["KATAKANA"] > scripts.total() / 10:
        return "ja"
    language, giveaway = _SCRIPTS.get(scripts.most_common(1)[0][0], ("other", ""))
    return "other" if re.search(giveaway, text) else language
