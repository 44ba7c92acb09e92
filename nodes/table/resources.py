"""What the operator gave the table graph's factory."""

from dataclasses import dataclass

from ...evidence.passages import Page
from ..resources import Resources
from .schemas import Schema


@dataclass(frozen=True)
class TableResources(Resources):
    schema: Schema | None = None

    async def file_at(self, url: str) -> Page | None:
        for folder in self.folders:
            if page := await folder.read(url):
                return page
        return None
