"""--source, with the manual's recipes on their real packages, and MCP servers as desktop clients list them."""

import json
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client

from fanfold.runtime.settings import Operator
from fanfold.tools.sources.mcp import mcp_tools
from tests.faults.scenes import assert_answered, play, run_command
from tests.providers.calls import CLAUDE, GEMINI, OLLAMA
from tests.sources.site import cited
from tests.support.command import wait_until
from tests.support.dev_server import dev_server, free_port
from tests.support.provider import Raw
from tests.support.story import FACTS, QUESTION
from tests.test_docs import examples

FEED = f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"
xmlns:arxiv="http://arxiv.org/schemas/atom"><opensearch:totalResults>1</opensearch:totalResults><entry>
<id>http://arxiv.org/abs/0000.00000v1</id><title>On ferries</title><summary>{FACTS["ferry"]}</summary>
<updated>2025-03-03T10:00:00Z</updated><published>2025-03-03T10:00:00Z</published>
<link title="pdf" href="https://papers.example/ferry.pdf" rel="related" type="application/pdf"/>
<arxiv:primary_category term="physics.soc-ph"/></entry></feed>"""
WIKI = f"""
from fanfold.tools import Page, Source

class Wiki(Source):
    async def search(self, query, scope):
        return [Page("https://wiki.example/ferry", "Ferry", {FACTS["ferry"]!r})]

number = 7
"""


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    Path("wiki.py").write_text(WIKI)


def save_recipe(file):
    Path(file).write_text(next(code for code in examples("sources.md") if code.startswith(f"# {file}")))


def test_the_arxiv_recipe(provider, monkeypatch, capsys):
    monkeypatch.setattr("arxiv.Client.query_url_format", provider.url + "/api/query?{}")
    provider.routes["/api/query"] = lambda _: Raw(200, FEED, {"content-type": "application/atom+xml"})
    save_recipe("papers.py")
    play(provider)
    output = run_command(capsys, "research", QUESTION, "--source", "papers:Arxiv", "--json").json
    assert_answered(output)
    assert (cited(output), provider.sent_to("/search")) == (["https://papers.example/ferry.pdf"], [])


def test_the_exa_recipe(provider, monkeypatch, capsys):
    from exa_py import Exa

    monkeypatch.setattr("langchain_exa._utilities.Exa", partial(Exa, base_url=f"{provider.url}/exa"))
    page = {"id": "1", "url": "https://found.example/ferry", "title": "Ferry", "text": FACTS["ferry"]}
    provider.routes["/exa/search"] = lambda _: {"results": [{**page, "publishedDate": "2025-03-03T10:00:00.000Z"}]}
    save_recipe("engines.py")
    play(provider)
    command = ("research", QUESTION, "--source", "engines.py:exa", "--json")
    assert "EXA_API_KEY" in run_command(capsys, *command).err
    monkeypatch.setenv("EXA_API_KEY", "key-of-exa")
    output = run_command(capsys, *command).json
    assert_answered(output)
    assert (cited(output), provider.sent_to("/exa/search")[0].headers["x-api-key"]) == ([page["url"]], "key-of-exa")
    assert "2025-03-03" in "".join(provider.prompts)


def test_a_run_resumes_with_its_source_from_another_folder(provider, monkeypatch, capsys, tmp_path):
    play(provider, plan=[Raw(402)])
    run_id = run_command(capsys, "research", QUESTION, "--source", "wiki:Wiki").err.split()[-1]
    monkeypatch.chdir(tmp_path / "home")
    assert cited(run_command(capsys, "resume", run_id, "--json").json) == ["https://wiki.example/ferry"]


def test_a_package_in_the_working_folder_is_found(provider, capsys):
    Path("our_project").mkdir()
    Path("our_project/search.py").write_text(WIKI)
    play(provider)
    assert_answered(run_command(capsys, "research", QUESTION, "--source", "our_project.search:Wiki", "--json").json)


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("wiki", "Write it as MODULE:NAME"),
        ("wiki:Wikki", "no attribute 'Wikki'"),
        ("wiki:number", "is not a source"),
        ("nowhere:Wiki", "No module named 'nowhere'"),
        ("nowhere.py:Wiki", "No such file"),
    ],
)
def test_a_wrong_reference_is_refused_before_anything_is_spent(provider, capsys, reference, cause):
    ran = run_command(capsys, "research", QUESTION, "--source", reference)
    assert (ran.code, cause in ran.err, provider.requests) == (2, True, [])


@pytest.mark.services
def test_a_server_takes_the_operators_source_and_the_callers_provider(everyone, tmp_path):
    play(everyone)
    with dev_server(tmp_path, {"FANFOLD_SOURCE": f"{tmp_path}/wiki.py:Wiki"}) as url:
        runs = get_sync_client(url=url).runs
        for name in (CLAUDE, GEMINI, OLLAMA):
            output = runs.wait(None, "research", input={"question": QUESTION}, context={"model": name, "since": ""})
            assert_answered(output)
            assert cited(output) == ["https://wiki.example/ferry"]
    assert everyone.sent_to("/completions") == []
    assert "Blocking call" not in (tmp_path / "server.log").read_text()


@pytest.mark.services
async def test_a_remote_mcp_server_in_each_clients_spelling():
    port = free_port()
    url = f"http://127.0.0.1:{port}/mcp"
    entries = [{"type": "streamableHttp", "url": url}, {"serverUrl": url}, {"httpUrl": url}]
    Path("mcp.json").write_text(json.dumps({"mcpServers": dict(enumerate(entries))}))
    with subprocess.Popen([sys.executable, Path(__file__).parents[1] / "sources/mcp_server.py", str(port)]) as server:
        try:
            wait_until(lambda: is_listening(port))
            tools = await mcp_tools(Operator.load(mcp_config="mcp.json", mcp_tools="0/search,1/search,2/search"))
            assert ["built in 1962" in str(await tool.ainvoke({"topic": "ferry"})) for tool in tools] == [True] * 3
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
