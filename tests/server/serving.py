"""The project's langgraph.json with authentication and ceilings, under `langgraph dev` or Aegra."""

import json
from contextlib import contextmanager
from dataclasses import dataclass

from langgraph_sdk import get_sync_client

from deploy.cluster import cluster
from tests.support.dev_server import ROOT, dev_server
from tests.support.provider import Provider

AUTH = {"auth": {"path": "fanfold.runtime.auth:auth"}}
KEYS = {"ann@example.org": "anns-key-0123456789abcdef", "bob": "bobs-key-0123456789abcdef"}
ANN, BOB = KEYS
OPERATOR = {
    "FANFOLD_USERS": json.dumps(KEYS),
    "FANFOLD_CEILINGS": json.dumps({"max_rounds": 3, "max_subagents": 3, "budget_tokens": 500_000}),
    "FANFOLD_MODEL": "small",
    "FANFOLD_ALLOWED_MODELS": "small",
}


@dataclass
class Served:
    engine: str
    url: str
    provider: Provider

    def __post_init__(self):
        self.ann, self.bob = (get_sync_client(url=self.url, api_key=key) for key in KEYS.values())


def write_config(folder, overlay):
    (folder / "langgraph.json").write_text(json.dumps({**json.loads((ROOT / "langgraph.json").read_text()), **overlay}))


@contextmanager
def serve(engine, folder, provider):
    environment = {**provider.environment, **OPERATOR}
    if engine == "aegra":
        write_config(folder, AUTH)
        with cluster(1, folder, folder, environment) as [instance]:
            yield instance.url
    else:
        with dev_server(folder, environment, AUTH, ["--n-jobs-per-worker", "10"]) as url:
            yield url
