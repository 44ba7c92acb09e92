"""The citation call where a model is optional."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...evidence.findings import Finding
from ...evidence.statements import Statement
from ...evidence.verdicts import Judgement
from ...llm.models import HOW_TO_ADD_A_MODEL, NoModel
from ...runtime.budget import budget_left
from ...runtime.errors import UsageError
from ...runtime.settings.verify import CitationSettings
from ...runtime.usage import Charge
from ..judge import judge
from ..resources import Resources

BY_CODE_ALONE = "Citations were checked by code alone"


@dataclass(frozen=True)
class Hearing:
    judgements: Sequence[Judgement | None]
    charges: Sequence[Charge] = ()
    gap: str | None = None
    failed: bool = False


async def wants_model(settings: CitationSettings, resources: Resources, *, offline: bool = False) -> bool:
    """Also refuses, before anything is read, a model that cannot work."""
    if settings.use_model is False or (offline and not settings.use_model):
        return False
    try:
        await resources.gateway("citation", settings).check()
    except NoModel:
        if settings.use_model:
            raise UsageError(f"No model is configured. {HOW_TO_ADD_A_MODEL}") from None
        return False
    return True


async def hear(
    claims: Sequence[Statement],
    findings: Mapping[int, Finding],
    settings: CitationSettings,
    resources: Resources,
    started: float,
    *,
    offline: bool = False,
) -> Hearing:
    if not (claims and findings):
        return Hearing([None] * len(claims))
    if not await wants_model(settings, resources, offline=offline):
        return Hearing([None] * len(claims), gap=f"{BY_CODE_ALONE}, which takes a free paraphrase for weak.")
    gateway = resources.gateway("citation", settings, budget_left(settings, started, []))
    judgements, failure = await judge(claims, findings, gateway, resources.prompts["citation"])
    return Hearing(judgements, gateway.meter.charges, failure and f"{BY_CODE_ALONE}: {failure}", bool(failure))
