"""Settings of the verify graph and of the citation step on its own."""

from pydantic import Field

from .common import Settings


class CitationSettings(Settings):
    use_model: bool | None = Field(
        None, description="Have a model judge the claims too. Unset: if one is configured, except offline."
    )
    citation_model: str | None = Field(None, description="Model that judges each claim.")
    citation_effort: str | None = Field(None, description="Reasoning effort of the citation call.")


class VerifySettings(CitationSettings):
    offline: bool = Field(False, description="Fetch nothing: only sources inside the folders of documents are read.")
    max_sources: int = Field(500, ge=1, description="Most sources that a report may cite.")
    max_workers: int = Field(8, ge=1, description="Most sources read at once.")
    tool_timeout: float = Field(30, gt=0, description="Seconds that reading one source may take.")
