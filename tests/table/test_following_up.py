"""A follow-up shows what the sources say today, and pays a model only where that has changed."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_table_graph
from fanfold.testing import ScriptedSource
from fanfold.tools import Page
from tests.table import sheets
from tests.table.sheets import model, values, verdicts

THREAD = {"configurable": {"thread_id": "t"}}
REQUEST = {"ask": "Seats", "rows": ["Heron", "Tern"], "columns": ["seats:number"]}


class Site(ScriptedSource):
    """Finds the pages whose titles are in the query. Like most search engines, it cannot read one again."""

    def __init__(self, **texts):
        super().__init__()
        self.texts = texts

    async def search(self, query, scope):
        await super().search(query, scope)
        return [Page(f"https://boats.example/{name}", name, text) for name, text in self.texts.items() if name in query]


def begun(site, request=REQUEST, **script):
    scripted = model(**script)
    table = create_table_graph(scripted, sources=[site], checkpointer=InMemorySaver())
    table.invoke(request, THREAD)

    def follow_up(request=None, **settings):
        scripted.calls.clear()
        output = table.invoke(request or {}, THREAD, context={"follow_up": True, **settings})
        return output, [sheets.tag("row", prompt) for prompt in scripted.prompts("row")]

    return follow_up


@pytest.mark.parametrize("before", ["Seats: 310", "It is being built."])
def test_only_the_row_of_a_changed_page_is_filled_again(before):
    follow_up = begun(site := Site(Heron=before, Tern="Seats: 40"))
    assert follow_up()[0]["usage"]["calls"] == 0
    site.texts["Heron"] = "Seats: 270"
    output, paid = follow_up()
    assert (values(output), paid) == ({"Heron": [270], "Tern": [40]}, ["Heron"])
    again, _ = follow_up()
    assert (again["rows"], again["usage"]["calls"]) == (output["rows"], 0)


def test_a_later_search_of_the_worker_is_made_again_too():
    def row(prompt):
        return sheets.read_labels(prompt) if "search: Register" in prompt else {"search": ["Register"]}

    follow_up = begun(site := Site(Register="Seats: 310"), {**REQUEST, "rows": ["Heron"]}, row=row)
    assert follow_up()[1] == []
    site.texts["Register"] = "Seats: 270"
    assert values(follow_up()[0]) == {"Heron": [270]}


def test_a_new_column_leaves_the_unchanged_ones_alone():
    follow_up = begun(Site(Heron="Seats: 310\nCrew: 4", Tern="Seats: 40\nCrew: 2"))
    output, _ = follow_up({"columns": ["seats:number", "crew:number"]})
    assert values(output) == {"Heron": [310, 4], "Tern": [40, 2]}
    assert follow_up()[0]["usage"]["calls"] == 0


def test_a_source_that_is_down_leaves_no_old_value():
    follow_up = begun(site := Site(Heron="Seats: 310", Tern="Seats: 40"))
    site.error = RuntimeError("down")
    assert verdicts(follow_up()[0]) == {"Heron": ["failed"], "Tern": ["failed"]}


def test_cells_that_a_budget_leaves_unchecked_are_not_shown_and_not_lost():
    follow_up = begun(Site(Heron="Seats: 310", Tern="Seats: 40"))
    output, _ = follow_up(budget_seconds=1e-9)
    assert (output["status"], *verdicts(output).values()) == ("incomplete", ["not_read"], ["not_read"])
    output, paid = follow_up()
    assert (values(output), paid) == ({"Heron": [310], "Tern": [40]}, [])


def test_found_rows_and_the_passages_that_showed_them_are_todays():
    def lead(prompt):
        return {"rows": [name for name in ("Heron", "Tern", "Puffin") if name in prompt.partition("<results>")[2]]}

    site = Site(Fleet="Heron and Tern.\n\nSeats: 310")
    follow_up = begun(site, {"ask": "Fleet", "columns": ["seats:number"]}, lead=lead)
    assert verdicts(follow_up(budget_seconds=1e-9)[0]) == {"Heron": ["not_read"], "Tern": ["not_read"]}
    assert follow_up()[0]["usage"]["calls"] == 0
    site.texts["Fleet"] = "Heron and Puffin.\n\nSeats: 270"
    assert values(follow_up()[0]) == {"Heron": [270], "Puffin": [270]}
    assert follow_up()[0]["usage"]["calls"] == 0
