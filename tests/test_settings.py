"""Which value of a setting wins, and what the operator's ceilings allow."""

import pytest

from fanfold.graphs import create_research_graph
from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from fanfold.runtime.settings.research import ResearchSettings
from tests.support import story


def resolve(context=None, defaults=None):
    return ResearchSettings.resolve(context, defaults or {}, Operator.load())


def test_the_run_beats_the_factory_which_beats_the_environment(monkeypatch):
    monkeypatch.setenv("FANFOLD_MAX_ROUNDS", "4")
    monkeypatch.setenv("FANFOLD_BLOCKED_DOMAINS", "a.example, b.example")
    assert (resolve().max_rounds, resolve().blocked_domains) == (4, ["a.example", "b.example"])
    assert resolve(ResearchSettings(), {"max_rounds": 5}).max_rounds == 5
    assert resolve(ResearchSettings(max_rounds=3), {"max_rounds": 5}).max_rounds == 3


def test_ceilings_lower_defaults_and_refuse_requests(monkeypatch):
    monkeypatch.setenv("FANFOLD_CEILINGS", '{"max_rounds": 2, "budget_tokens": 9000, "max_workers": 1}')
    assert (resolve().max_rounds, resolve().budget_tokens) == (2, 9000)
    with pytest.raises(UsageError, match="Choose 2 or less"):
        resolve({"max_rounds": 9})


def test_a_misspelt_ceiling_is_refused(monkeypatch):
    monkeypatch.setenv("FANFOLD_CEILINGS", '{"max_round": 2}')
    with pytest.raises(UsageError, match="'max_round' is not a numeric setting"):
        create_research_graph(story.model(), sources=[story.source()]).invoke({"question": story.QUESTION})
