"""What the operator gave a graph's factory. None of it is ever stored in state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime, get_runtime

from ..llm import Gateway, Models
from ..llm.prompts import PLACEHOLDER
from ..runtime.budget import Allowance
from ..runtime.errors import UsageError
from ..runtime.meter import Meter
from ..runtime.settings import Operator, Settings
from ..runtime.settings.ceilings import check_ceilings
from ..runtime.settings.mistakes import refuse_unknown_roles, refuse_unknown_settings
from ..tools import Folder, Source
from ..tools.sources.configured import GivenSource, configured_sources

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Resources:
    models: Models
    given_sources: Sequence[GivenSource] | None = None
    tools: Sequence[BaseTool] = ()
    prompts: Mapping[str, str] = field(default_factory=dict[str, str])
    defaults: Mapping[str, Any] = field(default_factory=dict[str, Any])
    given_operator: Operator | None = None

    @property
    def operator(self) -> Operator:
        """Read when needed, because a server imports its graphs before it has every variable."""
        return self.given_operator or Operator.load()

    @property
    def sources(self) -> Sequence[Source]:
        return configured_sources(self.operator, self.given_sources)

    @property
    def folders(self) -> list[Folder]:
        return [source for source in self.sources if isinstance(source, Folder)]

    async def unread_in(self, urls: Sequence[str]) -> list[str]:
        return [problem for folder in self.folders for problem in await folder.unread_in(urls)]

    def settings_for_new_run(self, schema: type[S]) -> S:
        check_ceilings(self.operator)
        refuse_unknown_settings(self.defaults, schema.model_fields)
        refuse_unknown_roles(self.models.by_role, schema.roles())
        runtime: Runtime[Any] = get_runtime()
        return self.settings(schema, runtime.context)

    def settings(self, schema: type[S], context: object) -> S:
        """A model given to the factory outranks a name in the environment, which may stand for another endpoint."""
        of_roles = [f"{role}_model" for role in self.models.by_role]
        given = [name for name in schema.model_fields if name.endswith("model")] if self.models.default else of_roles
        return schema.resolve(context, {**dict.fromkeys(given), **self.defaults}, self.operator)

    def gateway(self, role: str, settings: Settings, allowance: Allowance, **options: Any) -> Gateway:
        """`allowance` is this step's part of the budget. UNLIMITED is for a step that calls no model."""
        return Gateway(role, self.models, settings, self.operator, Meter(allowance), **options)


def choose_prompts(standard: Mapping[str, str], replacements: Mapping[str, str] | None) -> dict[str, str]:
    for role, prompt in (replacements or {}).items():
        if role not in standard:
            raise UsageError(f"There is no role {role!r}. Replace the prompt of: {', '.join(standard)}.")
        known = {"date", *PLACEHOLDER.findall(standard[role])}
        if unknown := set(PLACEHOLDER.findall(prompt)) - known:
            raise UsageError(f"The {role} prompt cannot use {min(unknown)!r}. It may use: {', '.join(sorted(known))}.")
        if single := sorted(name for name in known - set(PLACEHOLDER.findall(prompt)) if f"{{{name}}}" in prompt):
            raise UsageError(f"The {role} prompt has {{{single[0]}}}, which stays empty. Write {{{{{single[0]}}}}}.")
    return {**standard, **(replacements or {})}
