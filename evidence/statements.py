"""A claim as the checks see it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .support.document import ParsedText
from .text.words import terms

_BARE_NUMBER = re.compile(r"[-+−~]?\d[\d.,]*")
_UNIT_OF_COLUMN = re.compile(r"[(（](?:in )?(?P<sign>US\$|[$€£¥]|USD|EUR|GBP)? ?(?P<rest>[^()（）\d]{0,20})[)）]$")
# A cell opens with a capital as a sentence does, and that makes no name of these.
_NO_NAME = re.compile(
    r"[A-Z][a-z]+(?=,? [a-z])"
    r"|(?:Yes|No|None|N/A|Unknown|High|Medium|Moderate|Low|Good|Fair|Poor|Varies|Limited|Total)\b"
)
_NOT_FOUND = re.compile(
    r"\b(?:no|not|none|nothing|neither|never|cannot)\b[^.;]{0,120}"
    r"\b(?:found|find|available|given?|stated?|says?|mention\w*|reported|known|confirm\w*|verif\w+|identified)\b"
    r"|\b(?:unknown|unclear|unavailable)\b|未能?(?:找到|发现|提及|查到|提供|说明)|没有(?:找到|提及|相关)|无法|不详|暂无"
    r"|見つか[らり]|見当た[らり]|不明|確認でき[なま]|記載[はが](?:な|ありま)",
    re.IGNORECASE,
)
_ABOUT_THE_TEXT = re.compile(
    r"\b(?:report|section|summary|overview|answer|question|findings?|sources?|evidence|research|details?|table|list"
    r"|below|above|following|follows|several|factors?|points|matters?|consider|let|we|I|you)\b"
    r"|[:：?？]$|本文|报告|如下|以下|下面|总结|概述|问题|方面|資料|资料|レポート|まとめ|次に",
    re.IGNORECASE,
)
_A_SECOND_CLAUSE = re.compile(r"\b(?:but|however|although|yet|that|because)\b|[;；]|但|しかし", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    """A sentence or a table row of a report, and the ids of the findings that it rests on."""

    text: str
    ids: Sequence[int]
    cells: Sequence[tuple[str, str]] = ()
    suggested: bool = False
    """Code chose the ids. The writer did not cite them for this sentence."""

    def as_checked(self, evidence: str) -> str:
        """A header is the writer's own label, such as "Origin", unless it has a figure or the evidence has it too."""
        return "; ".join(self._checked_cells(set(terms(evidence)))) if self.cells else self.text

    def _checked_cells(self, known: set[str]) -> Iterator[str]:
        for header, value in self.cells:
            if _BARE_NUMBER.fullmatch(value) and (unit := _UNIT_OF_COLUMN.search(header)):
                scale = re.sub(r"(?<=illion)s", "", unit["rest"])
                value = f"{unit['sign']}{value}{scale}" if unit["sign"] else f"{value} {scale}"
                header = header[: unit.start()].strip()
            elif opening := _NO_NAME.match(value):
                value = opening[0].lower() + value[opening.end() :]
            words = [word for word in header.split() if re.search(r"\d", word) or known.issuperset(terms(word))]
            yield f"{' '.join(words)}: {value}" if words else value


def may_claim_nothing(sentence: str) -> bool:
    """Whether to believe a model that says so. A year or a name may stand only in what was not found."""
    read = ParsedText(sentence)
    if any(figure.firm and not read.written(figure).isalpha() for figure in read.figures):
        return False
    if _A_SECOND_CLAUSE.search(sentence):
        return False
    if _NOT_FOUND.search(sentence):
        return True
    if read.language not in ("en", "zh", "ja"):
        return not read.dates
    named = any(name.firm for index in range(len(read.sentences)) for name in read.names_in(index))
    return not (named or read.dates) and _ABOUT_THE_TEXT.search(sentence) is not None
