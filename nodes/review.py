"""Pausing a run for the user's say: on its plan, or on what they meant."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Literal, Self, TypeVar

from langgraph.types import interrupt
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..evidence.markdown import escape_text
from ..runtime.text import clean, describe, one_line, paragraphs
from .request import MOST_CHARACTERS

S = TypeVar("S", bound=BaseModel)
T = TypeVar("T")

Action = Literal["approve", "edit", "reject"]


class PlanDecision(BaseModel, Generic[S]):
    action: Action
    subtasks: list[S] = Field([], description="For edit: the subtasks to run in place of the plan's.")

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_action(cls, value: object) -> object:
        return {"action": value.strip().lower()} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _edit_has_subtasks(self) -> Self:
        if self.action == "edit" and not self.subtasks:
            raise ValueError("edit needs at least one subtask")
        if self.action == "approve" and self.subtasks:
            raise ValueError("approve takes no subtasks; to change them, use edit")
        return self


class Clarification(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Literal["approve", "edit"] = Field("edit", description="approve: go on without an answer.")
    answer: str = Field("", max_length=MOST_CHARACTERS, description="Your answer to the questions.")

    @model_validator(mode="before")
    @classmethod
    def _from_bare_text(cls, value: object) -> object:
        return {"answer": value} if isinstance(value, str) else value


def ask_for_review(schema: type[PlanDecision[S]], **plan: Any) -> PlanDecision[S]:
    """In a form the plan is a line for each subtask. A line that is left as it is keeps all of its subtask."""
    planned = {_line_of(subtask): subtask for subtask in plan["subtasks"]}

    def read(reply: Any) -> PlanDecision[S]:
        match reply:
            case {"subtasks": str(text)}:
                lines = filter(None, map(str.strip, text.splitlines()))
                reply = {**reply, "subtasks": [planned.get(line) or _typed(line) for line in lines]}
            case _:
                pass
        return schema.model_validate(reply)

    shown = [": ".join(filter(None, map(one.get, ("objective", "target", "instruction")))) for one in planned.values()]
    request = {"type": "plan_review", **plan}
    fields = {"subtasks": "\n".join(planned)}
    return pause(request, shown, fields, ["approve", "edit", "reject"], schema.model_json_schema(), read)


def ask_to_clarify(question: str, questions: Sequence[str]) -> str:
    """The user's answer, which is empty if they leave the choices to us."""
    request = {"type": "clarification", "question": question, "questions": list(questions)}
    schema = Clarification.model_json_schema()
    reply = pause(request, questions, {"answer": ""}, ["approve", "edit"], schema, Clarification.model_validate)
    return clean(reply.answer).strip()


def pause(
    request: Mapping[str, Any],
    lines: Sequence[str],
    fields: Mapping[str, str],
    actions: Sequence[Action],
    schema: dict[str, Any],
    read: Callable[[Any], T],
) -> T:
    """Interrupts with `request`, which a chat window shows as `lines`, a form of `fields` and a button for each action.

    A reply that `read` refuses pauses the run again, with the reason. To raise would show on a server as a failed run.
    """
    name, problem = request["type"], dict[str, str]()
    listed = "\n".join(f"{number}. {_as_text(line)}" for number, line in enumerate(lines, 1))
    while True:
        description = paragraphs(listed if len(lines) != 1 else _as_text(lines[0]), *map(_as_text, problem.values()))
        # The form of LangChain's human-in-the-loop middleware, which chat windows know.
        form = {
            "action_requests": [{"name": name, "args": dict(fields), "description": description}],
            "review_configs": [{"action_name": name, "allowed_decisions": list(actions)}],
        }
        reply = interrupt({**request, **form, **problem}, response_schema=schema)
        try:
            return read(_from_the_form(reply))
        except ValidationError as error:
            first = error.errors()[0]
            reason = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
            problem = {"error": describe(reason)}


def _from_the_form(reply: Any) -> Any:
    match reply:
        case {"decisions": [{"type": "edit", "edited_action": {"args": {**fields}}}]}:
            return {**fields, "action": "edit"}
        case {"decisions": [{"type": action}]}:
            return {"action": action}
        case _:
            return reply


def _as_text(line: str) -> str:
    return escape_text(one_line(line, 1000))


def _line_of(subtask: Mapping[str, Any]) -> str:
    if "objective" in subtask:
        return one_line(subtask["objective"])
    return json.dumps({name: value for name, value in subtask.items() if value is not None}, ensure_ascii=False)


def _typed(line: str) -> object:
    try:
        return json.loads(line) if line.startswith("{") else line
    except ValueError:
        return line
