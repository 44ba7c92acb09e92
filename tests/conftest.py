import os
import signal

import pytest

from fanfold.llm import dialect, embeddings, gateway, truncation
from tests.support.provider import Provider

_OURS = (
    "FANFOLD_",
    "OPENAI_",
    "TAVILY_",
    "LANGSMITH_",
    "LANGCHAIN_",
    "ANTHROPIC_",
    "GOOGLE_",
    "OLLAMA_",
    "AZURE_",
    "AWS_",
)

# A shell's background job ignores Ctrl-C, and the commands that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the developer's keys or runs."""
    for name in [name for name in os.environ if name.startswith(_OURS) or name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FANFOLD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FANFOLD_RETRY_SECONDS", "0.001")


@pytest.fixture(autouse=True)
def new_endpoints():
    """What a client learns is kept by address, and a later test's server may be given the same port."""
    for learnt in (dialect._dialects, embeddings._batch_sizes, gateway._resting_until, truncation._largest):
        learnt.clear()


@pytest.fixture
def provider(monkeypatch):
    """OpenAI and Tavily on loopback, with the environment pointing at them."""
    with Provider() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A skipped test is a failure, so that a missing program cannot pass unseen."""
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report
