"""The replies that a subagent may give, and the passages that each of its findings points to."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from ....evidence.findings import Finding, checked_finding
from ....evidence.passages import Passage
from ....evidence.text.rarity import best_first
from ....evidence.urls import url_key
from ....llm import BadReply, Reply
from ....llm.replies import split_json, validate
from ....runtime.text import one_line
from ...reading.requests import Asking, Texts, listed

_MARK = re.compile(
    r" ?(?:[\[(【（] ?P\d+|[\[【] ?S\d+|\(S\d+(?=[,;:] ?P))(?: ?[,;:，、–-] ?[PS]?\d+)* ?[\])】）]", re.IGNORECASE
)
_ID_OR_RANGE = re.compile(r"([PS]?)(\d{1,6})(?: ?[–-] ?P?(\d{1,3}))?")
_URL = r"(?:https?|file)://\S{1,2000}?"
_CLOSING_URL = re.compile(
    rf" ?(?:[–—-] )?[(\[<]?(?:(?:source(?: url)?|url): ?)?(?:\[[^\[\]]{{0,200}}\]\()?<?({_URL})[>)\].]*$", re.IGNORECASE
)
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]) ")
_KEY_OF_IDS = re.compile(r"passage|(?:^|_)ids?$")
_ONLY_REFERENCES = re.compile(rf"(?:[\[\]'(), ]|[PS]\d+)+|\[?'?{_URL}")


def _as_marked_text(value: Any) -> object:
    """Models also send a finding as an object, with its ids or its URL under a key of their choosing."""
    if not isinstance(value, dict):
        return value
    fields: dict[str, Any] = value  # pyright: ignore[reportUnknownVariableType]
    references = [str(field) for field in fields.values() if _ONLY_REFERENCES.fullmatch(str(field))]
    texts = [field for field in fields.values() if isinstance(field, str) and field not in references]
    named = (fields.get(key) for key in ("statement", "text", "claim", "finding"))
    statement = str(next(filter(None, named), max(texts, key=len, default="")))
    urls = [part.split(",")[0].strip("[]'") if part[0] == "[" else part for part in references if "://" in part]
    ids = [name for part in references if "://" not in part for name in re.findall(r"[PS]\d+", part)]
    numbers = " ".join(str(field) for key, field in fields.items() if _KEY_OF_IDS.search(key.lower()))
    ids += [f"P{number}" for number in re.findall(r"\b\d+", numbers)]
    if ids or _MARK.search(statement):
        return f"{statement} " + "".join(f"[{name}]" for name in ids)
    return " ".join([statement, *urls[:1]])


class SubagentReply(Asking):
    findings: Annotated[list[Annotated[str, BeforeValidator(_as_marked_text)]] | None, BeforeValidator(listed)] = None
    missing: Texts = Field(default=[])

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.findings is None and not self.asks:
            raise ValueError('it needs "search", "read" or "findings"')
        return self


def parse_reply(reply: Reply) -> SubagentReply:
    try:
        data = split_json(reply.text).data
    except BadReply:
        if not reply.cut_off and (findings := _listed_findings(reply.text)):
            return SubagentReply(findings=findings)
        raise
    return validate(SubagentReply, data)


def _listed_findings(prose: str) -> list[str]:
    """The items of a plain list that name their source, on their own line or the next."""
    items: list[str] = []
    for line in map(one_line, prose.splitlines()):
        words = _BULLET.sub("", line)
        if items and (_CLOSING_URL.match(words) or _MARK.fullmatch(words)):
            items[-1] += f" {words}"
        elif words != line:
            items.append(words)
    return [item for item in items if _MARK.search(item) or _CLOSING_URL.search(item)]


def finding_of(marked: str, read: Sequence[Passage]) -> Finding | None:
    """A finding that names only a page, by id or by URL, rests on that page's closest passage."""
    marked = one_line(marked)
    ids = _ID_OR_RANGE.findall(" ".join(_MARK.findall(marked)).upper())
    numbers = (n for kind, low, high in ids if kind != "S" for n in (int(low), *range(int(low), int(high or 0) + 1)))
    cited = [read[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(read)]
    statement = _MARK.sub("", marked).strip()
    urls = dict(enumerate(dict.fromkeys(passage["url"] for passage in read), 1))
    pages = {url_key(urls[int(low)]) for kind, low, _ in ids if kind == "S" and int(low) in urls}
    if not ids and (closing := _CLOSING_URL.search(statement)):
        # The address may end in a bracket of its own.
        statement, pages = statement[: closing.start()], {url_key(closing[1]), url_key(f"{closing[1]})")}
    if pages and not cited and (named := [passage for passage in read if url_key(passage["url"]) in pages]):
        cited = [named[place] for place in best_first(statement, [passage["text"] for passage in named])[:1]]
    return checked_finding(statement, cited, read) if statement else None
