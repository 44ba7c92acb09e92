"""A table that is asked for among messages."""

from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_table_graph
from tests.steering.test_conversation import THREAD, text_file
from tests.table import sheets
from tests.table.sheets import ASK, LEASES, tag, values

FILES = [text_file(text, name.rpartition("/")[2]) for name, text in LEASES.items()]


def asks(words, *files):
    return {"messages": [HumanMessage([{"type": "text", "text": words}, *files])]}


def test_attachments_are_the_rows_and_a_second_message_has_its_context(tmp_path):
    folder = sheets.write(tmp_path / "other", {"other.md": "Tenant: Nobody"})
    model = sheets.model(lead=[{"columns": ["tenant"]}, {"columns": ["rent"], "pattern": "*.txt"}])
    graph = sheets.graph(model, folder, checkpointer=InMemorySaver())
    first = graph.invoke(asks(ASK, *FILES, text_file(" ", "blank.txt")), THREAD)
    assert values(first) == {"harbour.md": ["Birch Ltd"], "mill.txt": ["Cedar GmbH"]}
    assert first["rows"][0]["cells"]["tenant"]["url"] == "attachment:harbour.md"
    assert "Not read: blank.txt: it has no text" in first["gaps"]
    assert [("Birch" in prompt) + ("Cedar" in prompt) for prompt in model.prompts("row")] == [1, 1]

    assert values(graph.invoke(asks("And the rent, of the text files?"), THREAD)) == {"mill.txt": ["$950"]}
    assert "Birch Ltd" in tag("request", model.prompts("lead")[1])
    assert ASK in model.prompts("row")[-1]
    assert "Birch" not in model.prompts("row")[-1]


def test_rows_that_are_not_files_are_researched_in_the_attachments():
    graph = create_table_graph(sheets.model(), sources=[])
    output = graph.invoke({**asks(ASK, FILES[1]), "rows": ["Mill"], "columns": ["tenant"]})
    assert values(output) == {"Mill": ["Cedar GmbH"]}
