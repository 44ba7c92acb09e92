"""fanfold doctor"""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from ...runtime.settings import Operator
from ...runtime.settings.research import ResearchSettings
from ..flags import SOURCE_OPTIONS, add_flags, add_json_flag, given, print_json

if TYPE_CHECKING:
    from ...llm import Gateway

_SETTINGS = [name for name in ResearchSettings.model_fields if name.endswith(("model", "effort", "timeout"))]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It makes one short call to each model and one search of each source."
    add_json_flag(parser)
    add_flags(parser, "sources", Operator, SOURCE_OPTIONS)
    add_flags(parser, "settings", ResearchSettings, _SETTINGS)


async def run(args: argparse.Namespace) -> int:
    from ...llm import Gateway, Models
    from ...nodes.research.start import ROLES
    from ...runtime.loop import gather
    from ...tools.configured import configured_sources
    from ...tools.preflight import check, preflight

    operator = Operator.load(**given(args, SOURCE_OPTIONS))
    settings = ResearchSettings.resolve({**given(args, _SETTINGS), "max_retries": 0}, {}, operator)
    # Roles that share a model and an effort need only one call between them.
    roles = {(settings.for_role(role, "model"), settings.for_role(role, "effort")): role for role in reversed(ROLES)}
    checks = [
        *await gather(
            *(check("model", _greet(Gateway(role, Models(), settings, operator))) for role in roles.values())
        ),
        *await preflight(configured_sources(operator), operator=operator, probe=settings),
        await check("storage", _try_storage(operator)),
    ]
    if args.json:
        print_json([asdict(result) for result in checks])
    else:
        for result in checks:
            print(f"{'ok' if result.ok else 'FAILED':6}  {result.name:9}  {result.detail}")
    return int(not all(result.ok for result in checks))


async def _greet(gateway: "Gateway") -> str:
    from ...llm.models import model_name

    await gateway.check()
    await gateway.ask(lambda _: "Reply with the word OK.")
    return f"{model_name(await gateway.models.get(gateway.role, gateway.settings))} answers"


async def _try_storage(operator: Operator) -> str:
    from ...runtime.storage import open_storage

    async with open_storage(operator) as storage:
        await storage.store.aput(("fanfold", "doctor"), "probe", {}, index=False)
        await storage.store.adelete(("fanfold", "doctor"), "probe")
        return f"{'PostgreSQL' if operator.database_url else operator.home}, runs: {len(await storage.runs())}"
