"""The judge of the graphs that also work without a model."""

from ...llm.models import HOW_TO_ADD_A_MODEL, NoModel
from ...runtime.budget import budget_left
from ...runtime.errors import UsageError
from ...runtime.settings.verify import CitationSettings
from ..resources import Resources
from .judge import Judge


async def optional_judge(
    settings: CitationSettings, resources: Resources, started: float, *, offline: bool = False
) -> Judge | None:
    """Also refuses, before anything is read, a model that cannot work."""
    if settings.use_model is False or (offline and not settings.use_model):
        return None
    gateway = resources.gateway("citation", settings, budget_left(settings, started, []))
    try:
        await gateway.check()
    except NoModel:
        if settings.use_model:
            raise UsageError(f"No model is configured. {HOW_TO_ADD_A_MODEL}") from None
        return None
    return Judge(gateway, resources.prompts["citation"])
