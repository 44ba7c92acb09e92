"""Which languages a text is in, told by its scripts and its commonest words."""

import re
from collections import Counter

from .text import HAN, NON_LATIN


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = {
    "english": word_set(
        """a an the and or but nor of in on at to for from by with as is are was were be been being am has have had
        having do does did it its this that these those he she they we you i him her them us his their our your my me
        who whom whose which what when where while why how there here than then so such also into onto over under
        about after before between during through until since upon within among against up out off if because although
        though however will would can could may might shall should must not no both each other some any all more most
        very only just own same too s t ll ve re d m itself himself herself themselves"""
    ),
    "german": word_set(
        """der die das den dem des ein eine einer einem einen und oder ist sind war wurde wurden wird werden hat haben
        von mit auf fur im in an am zu zum zur bei nach aus um uber als auch sich es nicht dass"""
    ),
    "french": word_set(
        """le la les l un une des du de d et ou est sont a ont ete en dans pour par sur avec au aux ce cette qui que
        qu il elle se ne pas plus son sa ses"""
    ),
    "spanish": word_set(
        "el la los las un una de del y o es son fue ha han en para por con a al que se su sus no lo como mas este esta"
    ),
    "portuguese": word_set(
        "o a os as um uma de do da dos das e ou foi sao tem em no na nos nas para por com ao que se seu sua nao mais"
    ),
    "italian": word_set(
        "il lo la i gli le l un una di del della dei delle e o sono ha hanno in nel nella per con da a al che si non"
    ),
    "dutch": word_set("de het een en of is zijn was werd heeft van in op met voor aan te dat die niet naar bij door"),
}

# Each script with the number of its letters that say about as much as one word.
_SCRIPTS = {
    "chinese": (re.compile(f"[{HAN}]+"), 2),
    "japanese": (re.compile("[\u3041-\u30fa]+"), 2),
    "korean": (re.compile("[\uac00-\ud7a3]+"), 3),
    "russian": (re.compile("[\u0400-\u04ff]+"), 6),
    "greek": (re.compile("[\u0370-\u03ff]+"), 6),
    "arabic": (re.compile("[\u0600-\u06ff]+"), 5),
    "hebrew": (re.compile("[\u0590-\u05ff]+"), 5),
    "hindi": (re.compile("[\u0900-\u097f]+"), 5),
    "thai": (re.compile("[\u0e00-\u0e7f]+"), 5),
}
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b", re.ASCII)
_SAMPLE = 20_000
_SMALLEST_SHARE = 0.2


def detect_languages(text: str) -> list[str]:
    """The languages that make up a fair share of a plain text, commonest first. English, if nothing says otherwise."""
    sample = text[:_SAMPLE]
    latin = _latin_language(sample)
    if not NON_LATIN.search(sample):
        return [latin]
    sizes = {name: len("".join(run.findall(sample))) / size for name, (run, size) in _SCRIPTS.items()}
    sizes[latin] = len(_LOWER_CASE_WORD.findall(sample))  # Capitalised words are names, which any language borrows.
    if sizes["japanese"] > sizes["chinese"] / 10:
        sizes["japanese"] += sizes.pop("chinese")
    floor = _SMALLEST_SHARE * sum(sizes.values())
    present = [name for name, size in sizes.items() if size and size >= floor]
    return sorted(present, key=lambda name: -sizes[name]) or [latin]


def _latin_language(sample: str) -> str:
    words = Counter(sample.lower().split())
    hits = {name: sum(words[word] for word in common & words.keys()) for name, common in FUNCTION_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= hits["english"] + 2 else "english"
