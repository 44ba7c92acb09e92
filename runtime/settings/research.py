"""Settings of the research graph."""

from datetime import date
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from .common import Settings
from .fields import Names


class Allowances(NamedTuple):
    """Allowances, in tokens.

    A source, section or range that is asked for comes whole up to `part`.
    A search yields at most `passages`. Past `least_passages`, a search stops at the first passage that scores
    under `weak` times its best. The lead is shown `findings`, passages included. When it looks things up itself, the
    calls of its first reply share `first_look`, and those that read on share `second_look`.
    """

    passages: int
    least_passages: int
    weak: float
    part: int
    findings: int
    first_look: int
    second_look: int


_READING = {
    "quick": Allowances(1_150, 550, weak=0.28, part=2_500, findings=10_000, first_look=3_500, second_look=4_500),
    "standard": Allowances(2_200, 800, weak=0.12, part=5_000, findings=40_000, first_look=9_000, second_look=15_000),
    "deep": Allowances(6_000, 6_000, weak=0, part=12_000, findings=100_000, first_look=25_000, second_look=45_000),
}


class ReadingSettings(Settings):
    """Of the graphs whose workers search and read."""

    max_tool_calls: int = Field(10, ge=1, description="Most tool calls for each subagent or row.")
    depth: Literal["quick", "standard", "deep"] = Field(
        "standard", description="How much text subagents and the lead may read."
    )
    urls: Names = Field([], max_length=100, description="Pages to start from.")
    since: date | None = Field(None, description="Leave out pages published before this date.")
    until: date | None = Field(None, description="Leave out pages published after this date.")

    @model_validator(mode="after")
    def _dates_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until}). Swap them.")
        return self

    @property
    def reading(self) -> Allowances:
        return _READING[self.depth]


class ResearchSettings(ReadingSettings):
    max_rounds: int = Field(3, ge=1, description="Most rounds of research.")
    max_subagents: int = Field(5, ge=1, description="Most subagents in a round.")
    lead_reads: bool = Field(True, description="Let the lead search and read for itself, where that is faster.")
    writing: Literal["single", "sections"] = Field(
        "single", description="One writer for the report, or one for each of its sections, side by side."
    )
    outline: Names = Field([], description="Headings that the report must have, in order.")
    review_plan: bool = Field(False, description="Pause to approve, edit or reject the plan before any search.")
    clarify: bool = Field(False, description="If the question is ambiguous, pause for up to three questions first.")
    follow_up: bool = Field(False, description="Reuse the findings already on this thread.")

    lead_model: str | None = Field(None, description="Model that plans and writes the report.")
    subagent_model: str | None = Field(None, description="Model that searches and reads.")
    writer_model: str | None = Field(None, description="Model that writes a section. Unset: the lead's.")
    citation_model: str | None = Field(None, description="Model that judges each claim.")
    lead_effort: str | None = Field(None, description="Reasoning effort of the lead.")
    subagent_effort: str | None = Field(None, description="Reasoning effort of subagents.")
    writer_effort: str | None = Field(None, description="Reasoning effort of the writers of sections.")
    citation_effort: str | None = Field(None, description="Reasoning effort of the citation call.")
