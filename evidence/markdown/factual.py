"""Tell the sentences that claim nothing. The judge sees them too. Without one, only claims are checked."""

import re

_MAX_TITLE_WORDS = 12
_MAX_LEAD_IN_WORDS = 25
_MAX_LABEL_WORDS = 8
_NUMBERING = re.compile(r"^(?:(?:step|part|phase|section|table|figure) )?\d{1,2}(?:\.\d+)*[.):、] ?", re.IGNORECASE)
# At most two words, since three can be a headline: "Pfizer Buys Seagen."
_RUN_IN_HEADING = re.compile(r"[A-Z][a-z-]{3,}(?: (?:and |& )?[A-Z][a-z-]+)?\.")
_NAME_WITH_A_NUMBER = re.compile(r"(?:[A-Z]\w* )?\d+(?: [A-Z]+)?[.:]")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_FIGURE_OR_QUOTATION = re.compile(r"[\d%\"“「]")
_IDEOGRAPH = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_ASSERTION = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|can|cannot|does|did|fell|rose|grew|won|lost|went|causes?|beats?)\b"
    r"|是|导致|增长了|下降了",
    re.IGNORECASE,
)
_PAST_TENSE = re.compile(r"\w [a-z]{2,}[a-df-z]ed\b")
_SECOND_CLAUSE = re.compile(
    r"\b(?:that|which|who|whose|because|since|although|while|but|why|finds?|found|shows?|showing|concludes?)\b"
    r"|[;:—；：].|发现|表明|显示|认为|由于|因为",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(
    r"\b(?:follows|as|includ(?:es?|ing)|for example|namely|is|are|to|on|by|of)[:：]"
    r"|\b(?:following|below|these|several|main|key)\b|如下|以下|下述|下列|包括|例如|主要|次の",
    re.IGNORECASE,
)
_DOCUMENT = r"(?:report|section|overview|summary|answer|analysis|table|list|comparison)s?"
_PRESENTS = (
    r"(?:cover|examine|summari[sz]e|outline|describe|discuss|explore|review|compare|present|provide|list|detail"
    r"|synthesi[sz]e|analy[sz]e|explain|offer|give|look|focus|addres)(?:e?s|ses)?"
)
_ABOUT_THE_TEXT = re.compile(
    rf"(?:this|the following|the next) {_DOCUMENT} (?:will |also |briefly )?{_PRESENTS}\b"
    rf"|the {_DOCUMENT} (?:below|above) {_PRESENTS}\b"
    rf"|in this {_DOCUMENT},? (?:we|I) (?:will )?{_PRESENTS}\b"
    r"|(?:below|here) (?:is|are) (?:an?|the|some) (?:\w+ )?(?:summary|overview|list|table|breakdown|findings)\b"
    r"|see (?:the \w+ )?(?:below|above)\b|let me know\b|I hope this\b|as an AI\b"
    r"|(?:本报告|本文|本节|下文|下表|以下)(?:将|旨在|主要|系统|简要)*(?:介绍|梳理|概述|总结|讨论|探讨|分析|列出|对比)"
    r"|本(?:レポート|報告書?|稿)では.{0,80}(?:まとめ|概説|説明|紹介)(?:る|する|します|ます)",
    re.IGNORECASE,
)


def is_factual(sentence: str, *, bold: bool = False) -> bool:
    """Whether plain `sentence` may assert something. `bold` says that it is set in bold from end to end."""
    sentence = _NUMBERING.sub("", sentence) if bold else sentence
    if not any(character.isalnum() for character in sentence):
        return False
    if bold and _NAME_WITH_A_NUMBER.fullmatch(sentence):
        return False
    if _FIGURE_OR_QUOTATION.search(_YEAR.sub("", sentence)):
        return True
    if _ABOUT_THE_TEXT.match(sentence):
        return _SECOND_CLAUSE.search(sentence) is not None
    if sentence.endswith(("?", "？")):
        return re.search(r"[.;—。；]\s?\S", sentence) is not None and _ASSERTION.search(sentence) is not None
    if sentence.endswith((":", "：")):
        return _lead_in_asserts(sentence)
    if bold and not sentence.endswith((".", "!", "。", "！")):
        return _length(sentence) > _MAX_TITLE_WORDS or has_verb(sentence)
    if bold and _RUN_IN_HEADING.fullmatch(sentence):
        return has_verb(sentence.lower())
    return True


def _lead_in_asserts(sentence: str) -> bool:
    dated_event = _YEAR.search(sentence) is not None and has_verb(sentence)
    limit = _MAX_LEAD_IN_WORDS if _POINTS_AHEAD.search(sentence) else _MAX_LABEL_WORDS
    return dated_event or _length(sentence) > limit or _SECOND_CLAUSE.search(sentence) is not None


def has_verb(sentence: str) -> bool:
    return bool(_ASSERTION.search(sentence) or _PAST_TENSE.search(sentence))


def _length(sentence: str) -> int:
    """In words, where two ideographs make about one."""
    return len(sentence.split()) + len(_IDEOGRAPH.findall(sentence)) // 2
