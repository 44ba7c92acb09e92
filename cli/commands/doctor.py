"""fanfold doctor"""

import argparse
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from ...runtime.settings import Operator, Settings
from ...runtime.settings.chat import ChatSettings, EmbeddingOptions
from ...runtime.settings.fields import load
from ...runtime.settings.research import ResearchSettings
from ...runtime.settings.task import TaskSettings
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
    from ...runtime.workers.loop import gather
    from ...tools.sources.configured import configured_sources
    from ...tools.sources.preflight import check, preflight

    operator = Operator.load(**given(args, SOURCE_OPTIONS))
    settings = ResearchSettings.resolve({**given(args, _SETTINGS), "max_retries": 0}, {}, operator)
    # Roles that share a model and an effort need only one call between them.
    gateways: dict[tuple[str | None, str | None], Gateway] = {}
    for schema in (ResearchSettings, TaskSettings, ChatSettings):
        own = schema.resolve(settings, {}, operator)
        for role in schema.roles():
            choice = own.for_role(role, "model"), own.for_role(role, "effort")
            gateways.setdefault(choice, Gateway(role, Models(), own, operator))
    if spare := settings.fallback_model:
        gateways.setdefault((spare, None), Gateway("fallback", Models(), settings, operator))
    embeddings = load(EmbeddingOptions, {})
    named = embeddings.local_embeddings or embeddings.embedding_model
    checks = [
        *await gather(*(check("model", _greet(gateway)) for gateway in gateways.values())),
        *([await check("memory", _embed(embeddings, settings, operator))] if named else []),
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
    from ...llm.models import Models, model_name

    model = await gateway.models.get(gateway.role, gateway.settings)
    # Alone, or the fallback would answer for a model that is down.
    alone = gateway.settings.model_copy(update={"model": None, "fallback_model": None})
    gateway = replace(gateway, models=Models(model), settings=alone)
    await gateway.check()
    await gateway.ask(lambda _: "Reply with the word OK.")
    return f"{model_name(model)} answers"


async def _embed(options: EmbeddingOptions, settings: Settings, operator: Operator) -> str:
    from ...llm.embeddings import Embedder, configured_embeddings
    from ...runtime.meter import Meter

    model = await configured_embeddings(options, chats_with_openai=False)
    assert model, "one was named"
    embedder = Embedder(model, settings, operator, Meter())
    return f"{embedder.name} gives vectors of {len(await embedder.query('weather'))} numbers"


async def _try_storage(operator: Operator) -> str:
    from ...runtime.storage.runs import open_storage

    async with open_storage(operator) as storage:
        await storage.store.aput(("fanfold", "doctor"), "probe", {}, index=False)
        await storage.store.adelete(("fanfold", "doctor"), "probe")
        return f"{'PostgreSQL' if operator.database_url else operator.home}, runs: {len(await storage.runs())}"
