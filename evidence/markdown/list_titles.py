"""The titles that a list of sources goes by. They only say where to look: "Sources" may be about coal."""

import re

from ...runtime.language import TRANSLATIONS

_QUALIFIER = r"(?:(?:key|main|primary|selected|cited|list of|additional) |主要|相关|信息|资料|数据|引用|参考)*"
_NAMES = (
    r"references?(?: list)?|bibliography|works cited|literature cited|citations|footnotes|endnotes"
    r"|références|referencias"
    r"|referências|bibliograph?ie|bibliograf[ií]a|literaturverzeichnis|参考文献|参考资料|參考文獻|參考資料|参考資料"
    r"|引用文献|참고 ?문헌|список литературы"
    r"|sources?(?: list| cited| consulted| used)?|further reading|quellen|fuentes|fontes|fonti|bronnen|источники"
    r"|来源|來源|原始资料|参考链接|出典|情報源|출처|"
) + "|".join(map(re.escape, TRANSLATIONS["Sources"].values()))
_NAME = rf"{_QUALIFIER}(?:{_NAMES})"
_TITLE = re.compile(
    rf"\W*(?:(?:\d+|[ivx]+|[一二三四五六七八九十]+)[.、)）] ?)?"
    rf"{_NAME}(?:(?: and | & | ?/ ?|与|及|和| ?[(（]){_NAME})?\W*",
    re.IGNORECASE,
)
_MAX_TITLE_LENGTH = 60


def is_list_title(words: str) -> bool:
    return len(words) <= _MAX_TITLE_LENGTH and _TITLE.fullmatch(words) is not None
