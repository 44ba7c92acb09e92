"""Settings of the research graph."""

from datetime import date
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from .common import Settings
from .fields import Names


class Reading(NamedTuple):
    """Token allowances: for the passages of one tool call, and for the findings that the lead is shown."""

    passages: int
    findings: int


_READING = {"quick": Reading(900, 6_000), "standard": Reading(1_800, 24_000), "deep": Reading(6_000, 100_000)}


class ResearchSettings(Settings):
    max_rounds: int = Field(3, ge=1, description="Most rounds of research.")
    max_subagents: int = Field(5, ge=1, description="Most subagents in a round.")
    max_tool_calls: int = Field(10, ge=1, description="Most tool calls for each subagent.")
    depth: Literal["quick", "standard", "deep"] = Field(
        "standard", description="How much text subagents and the lead may read."
    )
    outline: Names = Field([], description="Headings that the report must have, in order.")
    urls: Names = Field([], max_length=100, description="Pages to start from.")
    since: date | None = Field(None, description="Leave out pages published before this date.")
    until: date | None = Field(None, description="Leave out pages published after this date.")
    review_plan: bool = Field(False, description="Pause to approve, edit or reject the plan before any search.")
    follow_up: bool = Field(False, description="Reuse the findings already on this thread.")

    lead_model: str | None = Field(None, description="Model that plans and writes the report.")
    subagent_model: str | None = Field(None, description="Model that searches and reads.")
    citation_model: str | None = Field(None, description="Model that judges each claim.")
    lead_effort: str | None = Field(None, description="Reasoning effort of the lead.")
    subagent_effort: str | None = Field(None, description="Reasoning effort of subagents.")
    citation_effort: str | None = Field(None, description="Reasoning effort of the citation call.")

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until}). Swap them.")
        return self

    @property
    def reading(self) -> Reading:
        return _READING[self.depth]
