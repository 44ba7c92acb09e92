"""A real, tiny model on llama-server. Its replies are a mess; the result must still be honest."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import pytest

from tests.support.command import fanfold, wait_until
from tests.support.dev_server import free_port
from tests.support.story import FACTS

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def endpoint():
    """SMALL_MODEL names a GGUF file, and llama-server is on PATH."""
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} -c 8192 -np 1 -t 2 --seed 1 --jinja".split()
    server = subprocess.Popen(["llama-server", "-m", os.environ["SMALL_MODEL"], *options], stderr=subprocess.DEVNULL)

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    try:
        wait_until(is_up)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize("decoding", ["--no-constrained", "--constrained"])
def test_messy_replies_end_in_an_honest_result(endpoint, decoding, tmp_path, monkeypatch):
    (docs := tmp_path / "docs").mkdir()
    for topic, fact in FACTS.items():
        (docs / f"{topic}.md").write_text(f"# {topic.title()}\n\n{fact}\n", encoding="utf-8")
    question = "Was the lighthouse lit before the mill stopped grinding barley?"
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint)
    limits = "--max-rounds 1 --max-subagents 1 --max-tool-calls 1 --depth quick --max-output-tokens 120"

    done = fanfold("research", question, "--docs", docs, "--model", "small", "--json", decoding, *limits.split())

    assert "Traceback" not in done.stderr
    output = json.loads(done.stdout)
    assert output["usage"]["output_tokens"] > 0
    assert (done.returncode, output["status"]) == ((0, "incomplete") if output["findings"] else (1, "no_evidence"))
    for claim in output["claims"]:
        assert bool(claim["citations"]) == (claim["verdict"] != "unsourced")
        for citation in claim["citations"]:
            path = Path(url2pathname(urlsplit(citation["url"]).path))
            assert path.parent == docs
            assert citation["quote"] in path.read_text(encoding="utf-8")
