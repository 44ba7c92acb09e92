"""How text becomes the terms of the index, alike for documents and queries."""

import re
import unicodedata

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED_SCRIPTS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f\U00020000-\U000323af"
)
UNSPACED = re.compile(f"[{_UNSPACED_SCRIPTS}]")
# Korean has spaces, but joins its particles to the word before.
_INDEXED_BY_CHARACTER = re.compile(f"[{_UNSPACED_SCRIPTS}\uac00-\ud7a3]+")
# Hebrew and Arabic vowel marks are optional, so a query seldom has the same ones as the text.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0640]")
_LONGEST_WORD_BYTES = 80


def _analyzer() -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    builder = builder.filter(Filter.remove_long(_LONGEST_WORD_BYTES)).filter(Filter.ascii_fold())
    # Each stemmer leaves the other scripts alone.
    for language in ("english", "russian", "greek"):
        builder = builder.filter(Filter.stemmer(language))
    return builder.build()


ANALYZER = _analyzer()


def prepared(text: str) -> str:
    """What `ANALYZER` is given. In scripts without spaces each character is a term, and words match as phrases."""
    if text.isascii():
        return text.lower()
    text = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _INDEXED_BY_CHARACTER.sub(lambda run: f" {' '.join(run[0])} ", text)


def terms(text: str) -> list[str]:
    return ANALYZER.analyze(prepared(text))


STOP_TERMS = frozenset(
    terms(
        "a an the and or but if of in on at to for from by with as into about than is are was were be been am "
        "do does did has have had it this that these those there he she they his her their we you i s "
        "what which who whom whose when where why how"
    )
)
