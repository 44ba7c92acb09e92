"""Settings of the table graph. Its columns and rows are its input, and its folders are the operator's."""

from pydantic import Field

from .research import ReadingSettings


class TableSettings(ReadingSettings):
    pattern: str | None = Field(None, description="Make rows only of the files that match this, such as *.pdf.")
    find_rows: bool = Field(False, description="Search the documents for the rows, in place of one for each file.")
    max_rounds: int = Field(8, ge=1, description="Most rounds of searching for rows.")
    max_workers: int = Field(8, ge=1, le=200, description="Most rows worked on at once.")
    yes: bool = Field(False, description="Go ahead without asking when there are more than 200 rows to fill.")
    follow_up: bool = Field(False, description="Keep the cells on this thread whose column and source are unchanged.")

    lead_model: str | None = Field(None, description="Model that proposes columns and finds rows.")
    row_model: str | None = Field(None, description="Model that fills a row.")
    citation_model: str | None = Field(None, description="Model that judges the cells.")
    lead_effort: str | None = Field(None, description="Reasoning effort of the lead.")
    row_effort: str | None = Field(None, description="Reasoning effort for each row.")
    citation_effort: str | None = Field(None, description="Reasoning effort of the judge.")
