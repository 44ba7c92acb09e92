"""A model that searches and reads until it can answer: a row's worker, or the lead as it looks for rows."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...evidence.findings import evidence_text
from ...evidence.passages import CutPage, Passage, locator
from ...llm import BadReply, Gateway, Reply
from ...llm.replies import split_json, validate
from ...runtime.errors import BudgetSpent
from ...runtime.settings.research import Allowances
from ...tools import Folder
from ...tools.sources.configured import configured_tools
from ...tools.sources.toolbox import Toolbox
from ..reading.prompt import how_to_ask, with_results
from ..reading.requests import Asking, requests_of
from ..reading.results import Request, ToolResult, passages_in
from ..reading.running import run_requests
from .files import digest, with_heads
from .state import Lookup

T = TypeVar("T")


@dataclass
class Inquiry:
    gateway: Gateway
    toolbox: Toolbox
    objective: str
    reading: Allowances
    worker: str
    results: list[ToolResult] = field(default_factory=list[ToolResult])
    # The one file that it reads, if it reads only one.
    page: CutPage | None = None

    @property
    def seen(self) -> list[Passage]:
        return passages_in(self.results)

    @property
    def trace(self) -> list[Lookup]:
        return [Lookup(request=result["request"], shown=_shown(result)) for result in self.results]

    async def sees_the_same(self, trace: Sequence[Lookup]) -> bool:
        """Makes an earlier inquiry's calls again, up to the first that would show a model anything else."""
        for place, lookup in enumerate(trace):
            if place == len(self.results):
                await self.run([lookup["request"]])
            if _shown(self.results[place]) != lookup["shown"]:
                return False
        return True

    async def run(self, requests: Sequence[Request]) -> None:
        results, limit = await run_requests(
            requests,
            self.results,
            toolbox=self.toolbox,
            objective=self.objective,
            reading=self.reading,
            worker=self.worker,
        )
        if limit:
            raise BudgetSpent(limit)
        self.results += results
        if self.page:
            self.results = await asyncio.to_thread(with_heads, self.page, self.results, -len(results))

    async def answer(
        self, template: str, values: Mapping[str, object], calls: int, key: str, parse: Callable[[dict[str, Any]], T]
    ) -> T:
        """Allows `calls` more tool calls, and gives `parse` the first reply that has `key` and asks for none."""
        tools = await configured_tools(self.toolbox.tools, self.toolbox.operator)
        has_files = any(isinstance(source, Folder) for source in self.toolbox.sources)
        self.results = [{**result, "batch": 0} for result in self.results]
        cap = len(self.results) + calls

        def prompt(room: int) -> str:
            # With part of its passages, a row would be paid for and yet have to be done again.
            if limit := self.gateway.meter.limited_by:
                raise BudgetSpent(limit)
            given = {**values, "tools": how_to_ask(tools, room, has_files=has_files)}
            return with_results(template, given, self.results, room, calls=cap, wanted=f'"{key}"')

        def read(reply: Reply) -> tuple[list[Request], list[T]]:
            if reply.cut_off:
                raise BadReply("it was cut off")
            data, calls_left = split_json(reply.text).data, cap - len(self.results)
            if requests := requests_of(validate(Asking, data), self.results, has_files=has_files)[:calls_left]:
                return requests, []
            if key not in data:
                raise BadReply(f'it needs "{key}"' + (', "search" or "read"' if calls_left else ""))
            return [], [parse(data)]

        while True:
            requests, answers = await self.gateway.decide(prompt, read)
            if answers:
                return answers[0]
            await self.run(requests)


def _shown(result: ToolResult) -> str:
    passages = sorted((locator(one), evidence_text([one])) for one in result["passages"])
    return digest(passages, result.get("guidance", ""), bool(result["errors"]))
