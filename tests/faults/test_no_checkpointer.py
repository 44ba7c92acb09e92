"""A run that cannot be resumed hands over its paid work when a fault stops it."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import FatalError, create_research_graph
from tests.support import story
from tests.support.provider import error
from tests.table import sheets

LEASES = {f"{number}.md": f"Rent: ${number}00" for number in range(1, 6)}


def table_with_quota_for(calls, provider, folder, **options):
    spent = error(429, "You exceeded your current quota", code="insufficient_quota")
    provider.chat = lambda request: sheets.reply(request.prompt) if len(provider.prompts) <= calls else spent
    table = sheets.graph(None, sheets.write(folder / "docs", LEASES), **options)
    thread = {"configurable": {"thread_id": "1"}}
    return table.invoke({"ask": "Rents", "columns": ["rent"]}, thread, context={"max_workers": 1})


def test_the_rows_that_were_paid_for_are_returned(provider, tmp_path):
    output = table_with_quota_for(3, provider, tmp_path)
    assert output["status"] == "incomplete"
    assert sorted(row["status"] for row in output["rows"]) == ["failed"] * 2 + ["filled"] * 3
    assert all("no quota left" in row["reason"] for row in output["rows"] if row["status"] == "failed")


@pytest.mark.parametrize(("calls", "checkpointer"), [(0, None), (3, InMemorySaver())])
def test_it_still_stops_if_that_loses_nothing(provider, tmp_path, calls, checkpointer):
    with pytest.raises(FatalError, match="no quota left"):
        table_with_quota_for(calls, provider, tmp_path, checkpointer=checkpointer)


def test_a_source_that_gives_out_in_a_later_round_leaves_the_report(monkeypatch):
    source = story.source()
    search = source.search

    async def limited(query, scope):
        if "mill" in query:
            raise FatalError("The spending limit is reached.")
        return await search(query, scope)

    monkeypatch.setattr(source, "search", limited)
    model = story.model(lead=[story.plan("ferry"), story.plan("mill"), story.report_all])
    output = create_research_graph(model, sources=[source]).invoke({"question": story.QUESTION})
    assert (output["status"], len(output["sources"])) == ("incomplete", 1)
    assert "spending limit" in output["report"]
