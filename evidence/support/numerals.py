"""The value of a number, however it is spelled: digits, English words, or Chinese and Japanese numerals."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..text.function_words import word_set


class Amount(NamedTuple):
    value: float
    step: float
    """What the last digit written is worth: 100,000 for "1.2 million"."""

    def times(self, factor: float) -> "Amount":
        return Amount(self.value * factor, self.step * factor)


def _numbered(words: str, values: Iterable[int]) -> dict[str, int]:
    return dict(zip(words.split(), values, strict=True))


_SMALL_VALUES = (*range(20), *range(20, 100, 10))
CARDINALS = _numbered(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""",
    _SMALL_VALUES,
)
ORDINALS = _numbered(
    """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth
    eightieth ninetieth""",
    _SMALL_VALUES,
)
IMPLIED_COUNTS = {
    **dict.fromkeys(word_set("both twice double doubled doubling pair couple duo twin twins"), 2),
    **dict.fromkeys(word_set("thrice triple tripled tripling trio"), 3),
    **dict.fromkeys(word_set("quadruple quadrupled quartet"), 4),
}
ENGLISH_SCALES = {"dozen": 12, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
SCALES = {
    **ENGLISH_SCALES,
    **dict.fromkeys(word_set("k mil mille tausend тыс"), 1e3),
    **dict.fromkeys(word_set("lakh lakhs"), 1e5),
    **dict.fromkeys(word_set("mn mln mio millions millionen millon millones milhao milhoes milioni miljoen млн"), 1e6),
    **dict.fromkeys(word_set("crore crores"), 1e7),
    **dict.fromkeys(word_set("bn bln mrd milliard milliards milliarde milliarden miliardi miljard bilhoes млрд"), 1e9),
    **dict.fromkeys(word_set("tn trn billionen billones"), 1e12),
    "mil millones": 1e9,
}
_CJK_DIGITS = _numbered("零 〇 一 二 两 兩 三 四 五 六 七 八 九", (0, 0, 1, 2, 2, 2, *range(3, 10)))
_CJK_PLACES = {"十": 10, "百": 100, "千": 1000}
_CJK_MYRIADS = {"万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8, "兆": 1e12}
CJK_DIGITS = "".join(_CJK_DIGITS)
CJK_SCALES = "".join(_CJK_PLACES | _CJK_MYRIADS)

DIGITS = r"\d{1,3}(?:[ ']\d{3}){1,5}(?![\d-])(?:[.,]\d{1,9})?|\d{1,30}(?:[.,]\d{1,30}){0,6}|(?<![\w.)])\.\d{1,9}"
_POINT_DECIMAL = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_CJK_PART = re.compile(r"\d[\d,]*(?:\.\d+)?|\S")


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. Branching on the first letter saves trying them all at each position."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words, key=lambda word: (-len(word), word)):
        endings.setdefault(word[0], []).append(re.escape(word[1:]))
    return "(?:" + "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items()) + ")"


def _decimal(digits: str) -> Amount:
    return Amount(float(digits), 10.0 ** -len(digits.partition(".")[2]))


def read_digits(written: str, *, decimal_comma: bool) -> list[Amount]:
    """Every likely reading: "1.200" is 1.2, and also 1200 in a language that writes decimal commas."""
    digits = re.sub("[ ']", "", written)
    readings: list[Amount] = []
    if _POINT_DECIMAL.fullmatch(digits):
        readings.append(_decimal(digits.replace(",", "")))
    if _COMMA_DECIMAL.fullmatch(digits) and (decimal_comma or not readings):
        readings.append(_decimal(digits.replace(".", "").replace(",", ".")))
    # What is left is a version or a section number, which only has to equal itself.
    return readings or [Amount(float("".join(part.zfill(3) for part in re.split("[.,]", digits))), 0)]


def read_words(written: str) -> Amount:
    total, group, step = 0.0, 0.0, 1.0
    for word in re.findall("[a-z]+", written.lower()):
        if scale := ENGLISH_SCALES.get(word):
            group, step = (group or 1) * scale, scale
            if scale >= 1000:
                total, group = total + group, 0
        elif word == "half":
            group += 0.5
        elif value := CARDINALS.get(word) or ORDINALS.get(word):
            group, step = group + value, 1
    return Amount(total + group, step)


def read_cjk(written: str) -> Amount:
    """Reads 三百五十, 二〇二四, 三点五亿 and mixtures with digits, such as 1.2万亿 and 1億2000万."""
    total = group = digit = 0.0
    step, fraction = 1.0, False
    for part in _CJK_PART.findall(written):
        if part == "点":
            fraction = True
        elif part in _CJK_DIGITS:
            step = step / 10 if fraction else 1
            digit = digit + _CJK_DIGITS[part] * step if fraction else digit * 10 + _CJK_DIGITS[part]
        elif place := _CJK_PLACES.get(part):
            group, digit, step, fraction = group + (digit or 1) * place, 0, step * place, False
        elif myriad := _CJK_MYRIADS.get(part):
            section = group + digit
            total = (total + section or 1) * myriad if total < myriad else total + section * myriad
            group, digit, step, fraction = 0, 0, step * myriad, False
        elif part[0].isdecimal():
            digit, step = _decimal(part.replace(",", ""))
    return Amount(total + group + digit, step)
