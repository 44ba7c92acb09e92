"""The citation step in someone else's graph."""

import pytest
from langchain_core.documents import Document
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from fanfold.graphs import create_citation_graph
from fanfold.nodes.phrases import ENGLISH
from fanfold.runtime.errors import UsageError
from fanfold.testing import ScriptedModel
from tests.support.story import FACTS, PAGES, approve_all

FERRY, MILL = FACTS["ferry"], FACTS["mill"]
NOTICE = f"> {ENGLISH['only_matched']}"
URL = "https://ferry.example/about"


class State(TypedDict):
    report: str
    documents: list
    claims: list


async def test_it_follows_a_users_own_writer():
    builder = StateGraph(State)
    builder.add_node("write", lambda _: {"report": f"{MILL} Dragons nest there. {FERRY} [9]", "documents": PAGES})
    builder.add_node("cite", create_citation_graph())
    graph = builder.add_edge(START, "write").add_edge("write", "cite").compile()
    for result in (graph.invoke({}), await graph.ainvoke({})):
        assert result["report"] == (
            f"{MILL} [1] Dragons nest there. [unsourced] {FERRY} [2]\n\n"
            f"{NOTICE}\n\n## Sources\n\n1. [Mill](https://mill.example/about)\n2. [Ferry]({URL})\n"
        )
        assert [claim["quotes"] for claim in result["claims"]] == [[MILL], [], [FERRY]]


@pytest.mark.parametrize(
    ("document", "reference"),
    [
        (Document(FERRY, metadata={"source": "notes/ferry.pdf", "title": "F"}), "[F](notes/ferry.pdf)"),
        ({"page_content": FERRY, "metadata": {"url": URL, "title": "F"}}, f"[F]({URL})"),
        ({"text": FERRY, "url": "javascript:alert(1)", "title": "F"}, "F"),
        (FERRY, "Untitled"),
        (Document(FERRY, metadata={"link": "https://ann:secret@ferry.example/about", "name": "F"}), f"[F]({URL})"),
    ],
)
def test_documents_in_every_shape(document, reference):
    result = create_citation_graph().invoke({"report": FERRY, "documents": [document]})
    assert result["report"] == f"{FERRY} [1]\n\n{NOTICE}\n\n## Sources\n\n1. {reference}\n"


@pytest.mark.parametrize("model", [None, ScriptedModel(citation=approve_all)])
def test_a_wrong_figure_is_weak_and_a_sentence_may_rest_on_two_documents(model):
    report = f"{FERRY.replace('310', '999')} The mill ground barley until 1954 and the bridge has 9 arches."
    wrong, joined = create_citation_graph(model).invoke({"report": report, "documents": PAGES})["claims"]
    assert (wrong["verdict"], wrong["urls"]) == ("weak", [URL])
    assert (joined["verdict"], len(joined["urls"])) == ("supported" if model else "matched", 2)


@pytest.mark.parametrize("given", [{"report": FERRY}, {"documents": PAGES}, {"report": FERRY, "documents": [7]}])
def test_wrong_input_is_refused(given):
    with pytest.raises(UsageError, match="Give"):
        create_citation_graph().invoke(given)
