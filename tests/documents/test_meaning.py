"""With a named embedding model, a folder is searched by meaning too."""

import time

import pytest

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder
from fanfold.tools.sources import meaning
from tests.support.provider import Raw

FACT = "A puppy travels free."


@pytest.fixture(autouse=True)
def endpoint(provider, write, monkeypatch):
    def embed(request):
        vectors = [[float("puppy" in text or "Hund" in text), 0.1] for text in request.body["input"]]
        return {"data": [{"index": place, "embedding": vector} for place, vector in enumerate(vectors)]}

    rules = (f"## Rule {n}\n\nGate {n} shuts at dusk. {'The crew sees to it. ' * 15}" for n in range(200))
    write({"rules.md": "\n\n".join([*rules, f"## Pets\n\n{FACT}"]), "quay.md": "The quay is new.", "empty.md": ""})
    time.sleep(0.05)
    provider.routes["/v1/embeddings"] = embed
    monkeypatch.setenv("FANFOLD_EMBEDDING_MODEL", "text-embedding-3-small")
    return provider


@pytest.fixture
def search(folder, tmp_path):
    def run(query, **settings):
        """What the subagent is shown, the run's notices, and its usage."""
        plan = {"done": False, "subtasks": [{"objective": query, "queries": [query]}]}
        model = ScriptedModel(lead=[plan, '{"done": true}\nNothing.'], subagent={"findings": []})
        graph = create_research_graph(model, sources=[Folder(folder, home=tmp_path)])
        context = {"max_rounds": 1, "max_retries": 0, **settings}
        parts = list(graph.stream({"question": query}, context=context, stream_mode=["custom", "values"]))
        notices = " ".join(part["text"] for mode, part in parts if mode == "custom" and part["type"] == "notice")
        usage = [part for mode, part in parts if mode == "values"][-1]["usage"]
        return model.prompts("subagent")[0], notices, usage

    return run


def embedded(endpoint):
    return [text for request in endpoint.sent_to("/embeddings") for text in request.body["input"]]


def test_another_language_finds_its_passage_and_words_still_find_theirs(search, endpoint):
    shown, _, usage = search("Hund quay")
    assert FACT in shown
    assert "The quay is new." in shown
    assert usage["by_role"]["embeddings"]["calls"] == len(endpoint.sent_to("/embeddings"))


def test_nothing_is_sent_unless_a_model_is_named(search, endpoint, monkeypatch):
    monkeypatch.delenv("FANFOLD_EMBEDDING_MODEL")
    assert (FACT in search("Hund")[0], embedded(endpoint)) == (False, [])


def test_only_what_changed_is_embedded_again_and_never_credentials(search, endpoint, write):
    search("Hund")
    before = len(embedded(endpoint))
    write({"quay.md": "The quay is shut.", "prod.env": "PORT=1"})
    assert FACT in search("Hund")[0]
    assert embedded(endpoint)[before:] == ["quay\nThe quay is shut.", "Hund"]


@pytest.mark.parametrize("cause", ["500", "budget", "too large"])
def test_if_a_folder_is_not_embedded_the_user_is_told_and_words_go_on(search, endpoint, monkeypatch, cause):
    if cause == "500":
        endpoint.routes["/v1/embeddings"] = lambda _: Raw(500)
    monkeypatch.setattr(meaning, "MOST_PARTS", 1 if cause == "too large" else 100)
    shown, notices, _ = search("quay", budget_tokens=100_000 if cause == "budget" else None)
    assert "The quay is new." in shown
    assert ("by words only" in notices, cause in notices) == (True, True)
    assert len(endpoint.sent_to("/embeddings")) == (cause == "500")


def test_a_search_outlives_its_endpoint(search, endpoint):
    search("Hund")
    endpoint.routes["/v1/embeddings"] = lambda _: Raw(500)
    assert "The quay is new." in search("quay")[0]
