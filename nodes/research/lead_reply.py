"""The replies that the lead may give."""

import re
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from ...evidence.markdown.tidy_marks import CITES_A_FINDING, with_bare_marks
from ...llm import BadReply, Reply
from ...llm.replies import split_json, validate
from ...runtime.text import one_line
from ..reading.requests import Asking
from .report_text import unwrapped
from .state import Subtask

_MARK = re.compile(r"\[F?\d[-–\d,;F ]*\]")
_ID_OR_RANGE = re.compile(r"(\d{1,9})(?:\]? ?[-–] ?\[?F?(\d{1,3})\b)?")


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value or []


def _joined(value: Any) -> object:
    return ", ".join(map(str, value)) if isinstance(value, list) else value or ""  # pyright: ignore[reportUnknownArgumentType]


def _paragraphs(value: Any) -> str:
    parts: list[Any] = value if isinstance(value, list) else [value]  # pyright: ignore[reportUnknownVariableType]
    return "\n\n".join(part for part in parts if isinstance(part, str))


def _ids(value: object) -> list[int]:
    found = _ID_OR_RANGE.findall(str(value))
    return [number for low, high in found for number in range(int(low), max(int(low), int(high or 0)) + 1)]


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Queries = Annotated[list[str], BeforeValidator(_one_or_many)]
FindingIds = Annotated[list[int], BeforeValidator(_ids)]


class PlannedSubtask(BaseModel):
    objective: Words
    where_to_look: Annotated[str, BeforeValidator(_joined)] = ""
    queries: Queries = []

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_objective(cls, value: object) -> object:
        return {"objective": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _is_not_the_example(self) -> Self:
        if not re.search(r"\w", self.objective):
            raise ValueError("the objective must say what to find out")
        return self

    def stored(self) -> Subtask:
        queries = [query for query in map(one_line, self.queries) if query]
        return Subtask(objective=self.objective, where_to_look=self.where_to_look, queries=queries)


class PlannedSection(BaseModel):
    brief: str = ""
    findings: FindingIds = []

    @model_validator(mode="before")
    @classmethod
    def _from_marked_words_or_bare_ids(cls, value: object) -> object:
        if isinstance(value, str) and (marks := _MARK.findall(value)):
            return {"brief": one_line(_MARK.sub("", value)), "findings": marks}
        if isinstance(value, str) and re.search(r"[^\W\dF]", value):
            return {"brief": one_line(value)}
        return value if isinstance(value, dict) else {"findings": value}  # pyright: ignore[reportUnknownVariableType]


def _by_heading(value: Any) -> object:
    """Models also send a list, of headings or of objects."""
    if not isinstance(value, list):
        return value or {}
    parts: list[Any] = [part if isinstance(part, dict) else {"heading": part} for part in value]  # pyright: ignore[reportUnknownVariableType]
    return {str(part.get("heading") or part.get("title") or ""): part for part in parts}


class LeadReply(Asking):
    model_config = ConfigDict(json_schema_extra={"required": ["done", "subtasks", "report"]})

    done: bool
    subtasks: Annotated[list[PlannedSubtask], BeforeValidator(_one_or_many)] = Field(default=[])
    recall: FindingIds = Field(default=[])
    questions: Queries = Field(default=[])
    sections: Annotated[dict[Words, PlannedSection], BeforeValidator(_by_heading)] = Field(default={})
    report: Annotated[str, BeforeValidator(_paragraphs)] = ""


def parse_reply(reply: Reply, *, needs_report: bool, outlines: bool, may_ask: bool = False) -> LeadReply:
    try:
        data, after = split_json(reply.text)
        parsed = validate(LeadReply, data)
    except BadReply:
        # Prose that cites our findings can only be the report.
        if CITES_A_FINDING.search(reply.text) and '"done"' not in reply.text:
            return LeadReply(done=True, report=unwrapped(reply.text))
        raise
    # A report may stand after the JSON, inside it or before it. What else stands there is small talk.
    before = reply.text.rpartition('{"done"')[0].strip().removesuffix("```json")
    places = [after, parsed.report, _paragraphs(data.get("answer")), before if before.startswith("#") else ""]
    texts = [unwrapped(place) for place in places]
    parsed.report = max(texts, key=lambda text: (bool(CITES_A_FINDING.search(with_bare_marks(text))), len(text)))
    parsed.sections = parsed.sections if outlines else {}
    parsed.questions = [one for one in map(one_line, parsed.questions) if one and may_ask]
    if parsed.done and needs_report and not (parsed.report or parsed.sections):
        raise BadReply("done is true, but no answer follows")
    if not parsed.done and reply.cut_off:
        raise BadReply("the plan was cut off, so keep it shorter")
    if not (parsed.done or parsed.subtasks or parsed.asks or parsed.recall or parsed.questions):
        raise BadReply("done is false, but there are no subtasks")
    return parsed
