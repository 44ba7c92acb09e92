"""The sources and tools of one run: the operator's, narrowed and added to by the run's settings."""

from ...runtime.budget import Meter
from ...runtime.settings.research import ResearchSettings
from ...tools import Scope, Source
from ...tools.given import GivenPages
from ...tools.recent import RecentPages
from ...tools.toolbox import Toolbox
from ..resources import Resources


def sources_of(run_id: str, settings: ResearchSettings, resources: Resources) -> list[Source]:
    given = GivenPages(settings.urls, _scope(settings), RecentPages(run_id), settings, resources.operator)
    return [*resources.sources, *([given] if settings.urls else [])]


def toolbox_of(run_id: str, settings: ResearchSettings, resources: Resources, meter: Meter) -> Toolbox:
    sources = sources_of(run_id, settings, resources)
    return Toolbox(sources, resources.tools, _scope(settings), RecentPages(run_id), settings, resources.operator, meter)


def _scope(settings: ResearchSettings) -> Scope:
    return Scope(settings.allowed_domains, settings.blocked_domains, settings.since, settings.until)
