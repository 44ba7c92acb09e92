"""The judge's reply, read tolerantly."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, model_validator

from ...evidence.verdicts import Judgement
from ...llm import BadReply, Reply
from ...llm.replies import split_json, validate
from ...runtime.text import one_line
from .prompt import Question, doubts_by_number, numbers_of

_LEAST_FAVOURABLE_LAST = (
    "no_claim",
    "advice",
    "supported",
    "derived",
    "weak",
    "unsourced",
    "unreachable",
    "contradicted",
)
_LONGEST_REASON = 200
# The reader never sees our ids.
_IDS = re.compile(r"\[?\bF\d+(?:\]?(?:,? |, and | and |/)?\[?F\d+)*\b\]?")
# An answer explains. One word, such as "ok", only approves.
_EXPLAINS = re.compile(r"\w\W+\w|\d|[^\x00-\u04ff]{3}")


def _number(value: object) -> object:
    return re.sub(r"^\[?[CDF]|\]$", "", value, flags=re.IGNORECASE) if isinstance(value, str) else value


def _listed(value: object) -> object:
    items: Any = [value] if isinstance(value, int | str) else value or []
    return [number for item in items for number in _spelt_out(item)] if isinstance(items, list) else items  # pyright: ignore[reportUnknownVariableType, reportUnknownArgumentType]


def _spelt_out(item: object) -> Iterable[object]:
    span = isinstance(item, str) and re.fullmatch(r"[CDF]?(\d{1,4}) ?[-–] ?[CDF]?(\d{1,4})", item)
    return range(int(span[1]), int(span[2]) + 1) if span else [item]


def _with_reasons(value: Any) -> Any:
    """A key may be a range. Models also send a list, of numbers or of objects."""
    if isinstance(value, dict):
        return {number: text for key, text in value.items() for number in _spelt_out(key)}  # pyright: ignore[reportUnknownVariableType, reportUnknownArgumentType]
    if not isinstance(value, list):
        return value or {}
    items: list[Any] = [item if isinstance(item, dict) else {"claim": item} for item in value]  # pyright: ignore[reportUnknownVariableType]
    return {
        str(number): item.get("reason") for item in items for number in _spelt_out(item.get("claim", item.get("id")))
    }


Number = Annotated[int, BeforeValidator(_number)]
Numbers = Annotated[list[Number], BeforeValidator(_listed)]
FindingsByClaim = Annotated[dict[Number, Numbers], BeforeValidator(lambda value: value or {})]
TextByNumber = Annotated[dict[Number, str | None], BeforeValidator(_with_reasons)]


class Verdicts(BaseModel):
    supported: Numbers = []
    derived: Numbers = []
    advice: Numbers = []
    weak: TextByNumber = {}
    contradicted: TextByNumber = {}
    unsourced: Numbers = []
    unreachable: Numbers = []
    no_claim: Numbers = []
    cite: FindingsByClaim = {}
    doubts: TextByNumber = {}
    quote: TextByNumber = {}
    disputed: FindingsByClaim = {}
    fix: TextByNumber = {}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not any(getattr(self, name) for name in _LEAST_FAVOURABLE_LAST):
            raise ValueError("no claim has a verdict")
        return self

    def judgements(self, questions: Sequence[Question]) -> list[Judgement]:
        """A claim listed twice gets the less favourable verdict."""
        verdicts: dict[int, Any] = {claim: name for name in _LEAST_FAVOURABLE_LAST for claim in getattr(self, name)}
        answers = {doubt: self._answer(number) for doubt, number in doubts_by_number(questions).items()}
        return [
            Judgement(
                verdicts.get(number),
                self.cite.get(number, ()),
                _for_the_reader(self.contradicted.get(number) or self.weak.get(number)),
                self.disputed.get(number, ()),
                {doubt: answers[place, doubt] for doubt in question.doubts},
                self.quote.get(number) or "",
                self.fix.get(number) or "",
            )
            for place, (number, question) in enumerate(zip(numbers_of(questions), questions, strict=True))
        ]

    def _answer(self, doubt: int) -> str:
        answer = self.doubts.get(doubt) or ""
        return _for_the_reader(answer) if _EXPLAINS.search(answer) else ""


def parse_reply(reply: Reply) -> Verdicts:
    if reply.cut_off:  # Mended, a list cut inside 12 would approve claim 1, and the disputes would be lost.
        raise BadReply("it was cut off")
    return validate(Verdicts, split_json(reply.text).data)


def _for_the_reader(text: str | None) -> str:
    return one_line(_IDS.sub("the source", text or ""), _LONGEST_REASON)
