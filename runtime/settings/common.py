"""Settings that a run of any graph may choose. Keys, endpoints and folders are the operator's, not these."""

from collections.abc import Mapping
from typing import Any, Self, cast

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..errors import UsageError
from .fields import Names, load
from .operator import Operator

DEFAULT_MODEL = "gpt-6.1-terra"


class Settings(BaseModel):
    """A graph's subclass adds `<role>_model` and `<role>_effort` for each of its roles."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    model: str | None = Field(
        None, description=f"Model name for every role. Unset: the operator's, or {DEFAULT_MODEL}."
    )
    fallback_model: str | None = Field(None, description="Model to go on with when another stays unavailable.")
    effort: str | None = Field(None, description="Reasoning effort for every role, such as low or high.")
    context_tokens: int | None = Field(
        None, ge=1000, description="The model's context size. Unset: from its profile, or 32,000."
    )
    max_output_tokens: int | None = Field(None, ge=16, description="Longest reply. Unset: the provider's limit.")
    constrained: bool = Field(False, description="Ask the endpoint to hold JSON replies to their schema.")
    model_timeout: float = Field(600, gt=0, description="Seconds that one model call may take.")
    tool_timeout: float = Field(60, gt=0, description="Seconds that one search, page or tool call may take.")
    max_retries: int = Field(4, ge=0, description="Retries of a call after a passing fault.")
    retry_seconds: float = Field(1, ge=0, description="First back-off; it doubles, with jitter.")

    budget_tokens: int | None = Field(None, ge=1, description="Most tokens, in plus out, for the whole run.")
    budget_dollars: float | None = Field(None, gt=0, description="Most US dollars for the whole run.")
    budget_seconds: float | None = Field(None, gt=0, description="Deadline for the whole run.")

    language: str | None = Field(None, description="Language of the answer. Unset: that of the request.")
    words: int | None = Field(None, ge=10, description="Length of the answer, in words.")
    style: str | None = Field(None, max_length=10_000, description="Instructions on how to write the answer.")
    allowed_domains: Names = Field([], description="Read web pages only from these domains, or paths in them.")
    blocked_domains: Names = Field([], description="Never read web pages from these domains, or paths in them.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A form sends "" for each field that was left empty."""
        if not isinstance(given, Mapping):
            return given
        return {name: value for name, value in cast("Mapping[str, Any]", given).items() if value != ""}

    @classmethod
    def resolve(cls, context: object, defaults: Mapping[str, Any], operator: Operator) -> Self:
        """The run's context wins over the factory's defaults, within the operator's ceilings."""
        chosen = {name: value for name, value in _as_mapping(context).items() if name in cls.model_fields}
        chosen = {name: value for name, value in chosen.items() if value not in (None, "")}
        settings = load(cls, {**defaults, **chosen})
        lowered: dict[str, float] = {}
        for name, ceiling in operator.ceilings.items():
            if name not in cls.model_fields or ((value := getattr(settings, name)) is not None and value <= ceiling):
                continue
            if name in chosen and value != cls.model_fields[name].default:
                raise UsageError(f"{name} is {value}, above the operator's ceiling. Choose {ceiling:g} or less.")
            lowered[name] = ceiling
        for name, value in chosen.items():
            if name.endswith("model") and operator.allowed_models and value not in operator.allowed_models:
                raise UsageError(f"The operator does not offer {value!r}. Choose {', '.join(operator.allowed_models)}.")
        return load(cls, {**settings.stored(), **lowered}) if lowered else settings

    def stored(self) -> dict[str, Any]:
        """What goes into state, since LangGraph does not keep a run's context for its resume."""
        return self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def roles(cls) -> list[str]:
        named = (name.removesuffix("_model") for name in cls.model_fields if name.endswith("_model"))
        return [role for role in named if role not in ("fallback", "use")]

    def for_role(self, role: str, name: str) -> str | None:
        return getattr(self, f"{role}_{name}", None)


def _as_mapping(context: object) -> Mapping[str, Any]:
    """In a subgraph the context is the parent's, of any type."""
    if isinstance(context, Mapping):
        return cast("Mapping[str, Any]", context)
    if isinstance(context, Settings):
        return context.model_dump(exclude_unset=True)
    return getattr(context, "__dict__", {})
