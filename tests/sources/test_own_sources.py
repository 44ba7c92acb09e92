"""The user's own sources, retrievers and tools, well behaved or not."""

import re

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.tools import ToolException, create_retriever_tool, tool
from langchain_core.vectorstores import InMemoryVectorStore
from markdown_it import MarkdownIt

from fanfold.runtime.errors import UsageError
from fanfold.runtime.settings import Operator
from fanfold.tools import Page, Source
from fanfold.tools.sources import results
from fanfold.tools.sources.configured import configured_sources
from tests.sources.site import calling, cited, research
from tests.support import story
from tests.support.story import FACTS


class Returns(Source):
    name = "my source"

    def __init__(self, result):
        self.result = result

    async def search(self, query, scope):
        return self.result


def retriever_of(*documents):
    return InMemoryVectorStore.from_documents(list(documents), DeterministicFakeEmbedding(size=8)).as_retriever()


def test_every_chunk_of_a_retrievers_page_is_read():
    about = {"source": "https://ferry.example/", "title": "Ferry"}
    chunks = [Document(FACTS["ferry"], metadata=about), Document("The ferry is green.", metadata=about)]
    output, shown = research([retriever_of(*chunks)])
    assert all(chunk.page_content in shown for chunk in chunks)
    assert cited(output) == ["https://ferry.example/"]


@pytest.mark.parametrize(
    ("metadata", "url", "title"),
    [
        ({"source": "/srv/a b.pdf"}, "file:///srv/a%20b.pdf", "a b.pdf"),
        ({"source": "notes/a.txt"}, "tool:VectorStoreRetriever/", "notes/a.txt"),
        ({"source": 7, "url": None}, "tool:VectorStoreRetriever/", "7"),
        ({}, "tool:VectorStoreRetriever/", "VectorStoreRetriever"),
    ],
)
def test_a_document_with_no_web_address_is_still_cited(metadata, url, title):
    output, _ = research([retriever_of(Document(FACTS["ferry"], metadata=metadata))], {"allowed_domains": ["a.org"]})
    (source,) = output["sources"]
    assert source["url"].startswith(url)
    assert source["title"] == title


def test_a_retriever_tool_is_cited_by_its_artifact():
    retriever = retriever_of(Document(FACTS["ferry"], metadata={"url": "https://ferry.example/"}))
    wiki = create_retriever_tool(retriever, "wiki", "Search the wiki.", response_format="content_and_artifact")
    output, shown = research([], tools=[wiki], subagent=calling("wiki", query="ferry"))
    assert cited(output) == ["https://ferry.example/"]
    assert "Search the wiki." in shown


@pytest.mark.parametrize("result", [FACTS["ferry"], {"query": "ferry", "fact": FACTS["ferry"]}])
def test_output_with_no_address_is_cited_as_the_call(result):
    look_up = tool("look_up", description="Look up.")(lambda query: result)
    output, _ = research([], tools=[look_up], subagent=calling("look_up", query="ferry"))
    assert output["sources"][0]["title"] == 'look_up {"query": "ferry"}'
    assert output["findings"][0]["quote"].removeprefix("fact: ") == FACTS["ferry"]


@pytest.mark.parametrize(("hosts", "url"), [("a", "https://a.example/"), ("ab", "tool:look_up/")])
def test_an_artifact_that_only_lists_addresses_does_not_displace_the_content(hosts, url):
    content = f"{FACTS['ferry']} It is green, and it leaves the harbour at noon on every day but Sunday."
    result = content, [{"url": f"https://{host}.example/", "title": "Page"} for host in hosts]
    look_up = tool("look_up", description="Look up.", response_format="content_and_artifact")(lambda query: result)
    output, _ = research([], tools=[look_up], subagent=calling("look_up", query="ferry"))
    assert FACTS["ferry"] in output["report"]
    assert cited(output)[0].startswith(url)


def test_a_records_figures_are_kept_beside_its_text():
    record = {"url": "https://ferry.example/", "description": "The ferry.", "seats": 310, "crew": {"deck": 4}}
    look_up = tool("look_up", description="Look up.")(lambda query: record)
    _, shown = research([], tools=[look_up], subagent=calling("look_up", query="ferry"))
    assert "The ferry. seats: 310 crew: deck: 4" in " ".join(shown.split())


def test_a_tool_called_search_is_not_hidden_by_ours():
    search = tool("search", description="Mine.")(lambda topic: FACTS[topic])
    output, _ = research([], tools=[search], subagent=calling("search_tool", topic="ferry"))
    assert FACTS["ferry"] in output["report"]


@pytest.mark.parametrize(("name", "arguments"), [("broken", {"topic": "x"}), ("broken", {}), ("search", {"q": 1})])
def test_a_failed_call_is_shown_as_one_and_is_no_evidence(name, arguments):
    @tool
    def broken(topic: str):
        """Fails."""
        raise ToolException("The ferry database is down.")

    broken.handle_tool_error = True
    output, shown = research([], tools=[broken], subagent=calling(name, **arguments))
    assert "This call failed" in shown
    assert output["status"] == "no_evidence"


@pytest.mark.parametrize(
    "url",
    [
        *("javascript:alert(1)", " JaVaScRiPt://a.example/%0Aalert(1)", "data:text/html,x", "/about", "../a", "", None),
        *(
            "//a.example/x",
            "www.a.example",
            "https://",
            "http://[",
            "tool:x) [y](https://a.example",
            "file://host/a",
            7,
        ),
    ],
)
def test_an_odd_address_makes_no_live_link(url):
    output, _ = research([Returns([Page(url, "[x](https://a.example) <img src=x>", FACTS["ferry"])])])
    assert FACTS["ferry"] in output["report"]
    assert not re.search("<a |<img", MarkdownIt().render(output["report"]))
    assert re.fullmatch(r"tool:my%20source/\w+", output["claims"][0]["urls"][0])


@pytest.mark.parametrize("rubbish", [None, "text", 7, {"results": []}, [None], [{"url": "x"}], [Page("", "", None)]])
def test_rubbish_is_a_failed_search_and_the_other_sources_go_on(rubbish):
    output, _ = research([Returns(rubbish), story.source()])
    assert FACTS["ferry"] in output["report"]
    assert any("my source returned" in gap for gap in output["gaps"])


def test_a_source_that_cannot_prepare_is_named():
    class Broken(Returns):
        async def prepare(self):
            raise KeyError("token")

    output, _ = research([Broken([]), story.source()])
    assert output["gaps"] == ["Not read: my source failed: 'token'"]


def test_a_page_over_the_limit_is_refused_by_name():
    output, _ = research([Returns([Page("https://a.example/", "Tome", "x" * (results.MOST_CHARACTERS + 1))])])
    assert any("Tome is over the limit of 10,000,000 characters" in gap for gap in output["gaps"])


def test_what_is_no_source_or_tool_is_refused():
    with pytest.raises(UsageError, match="A str is not a source"):
        research(["./docs"])
    with pytest.raises(UsageError, match="A function is not a LangChain tool"):
        research([], tools=[cited])


def test_sections_of_one_page_under_their_own_anchors_are_all_read():
    texts = {"size": FACTS["ferry"], "colour": "The ferry is green."}
    chunks = [Document(text, metadata={"source": f"https://ferry.example/a#{name}"}) for name, text in texts.items()]
    output, shown = research([retriever_of(*chunks)])
    assert all(text in shown for text in texts.values())
    assert cited(output) == ["https://ferry.example/a"]


def test_a_key_alone_adds_no_web_search_to_mcp_tools(monkeypatch, mcp_config):
    monkeypatch.setenv("TAVILY_API_KEY", "unused")
    own = {"mcp_config": mcp_config, "mcp_tools": ["timetable"], "tavily_url": "http://127.0.0.1:9"}
    assert [len(configured_sources(Operator.load(**own, **web))) for web in ({}, {"web": "tavily"})] == [0, 1]
