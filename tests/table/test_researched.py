"""Rows that the user gives, and rows that the lead finds."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from fanfold.graphs import create_table_graph
from fanfold.testing import ScriptedSource
from fanfold.tools import Page
from tests.table import sheets
from tests.table.sheets import cell, model, values, verdicts

THREAD = {"configurable": {"thread_id": "t"}}
PAGES = [
    Page("https://boats.example/", "Boats of the bay", "The boats of the bay are the Heron and the Tern."),
    Page("https://boats.example/heron", "Heron", "Seats: 310"),
    Page("https://boats.example/tern", "Tern", "The Tern takes 40 people on its seats."),
    Page("https://night.example/", "Puffin", "At night the Puffin sails. It has no seats."),
]


def seats(prompt):
    known = {"Heron": (310, "Seats: 310"), "Tern": (40, "takes 40")}.get(sheets.tag("row", prompt))
    return {"cells": {"seats": known and cell(prompt, *known)}}


def test_the_users_columns_are_kept_and_their_blanks_filled():
    rows = [
        {"id": 1, "boat": "Heron", "Seats": ""},
        {"id": 2, "boat": "Tern", "Seats": None},
        {"id": 3, "boat": "Puffin", "Seats": "0"},
    ]
    scripted = model(row=seats)
    table = create_table_graph(scripted, sources=[ScriptedSource(PAGES)])
    output = table.invoke({"ask": "Seats of each boat", "rows": rows, "columns": ["seats"]})
    assert output["columns"] == ["id", "boat", "Seats"]
    assert values(output) == {"Heron": [1, "Heron", 310], "Tern": [2, "Tern", 40], "Puffin": [3, "Puffin", "0"]}
    assert [row[-1] for row in verdicts(output).values()] == ["supported", "supported", "given"]
    assert len(scripted.prompts("row")) == 2
    assert table.invoke({"ask": "Seats of each boat", "rows": rows[:2]})["rows"][0]["cells"]["Seats"]["value"] == 310


def test_a_follow_up_fills_a_column_that_the_user_has_added():
    table = create_table_graph(model(), sources=[ScriptedSource(PAGES)], checkpointer=InMemorySaver())
    table.invoke({"ask": "Boats", "rows": [{"boat": "Heron", "notes": ""}], "columns": ["flag"]}, THREAD)
    rows = [{"boat": "Heron", "notes": "", "seats": ""}]
    output = table.invoke({"rows": rows}, THREAD, context={"follow_up": True})
    assert verdicts(output) == {"Heron": ["given", "given", "supported", "not_stated"]}


def test_a_value_from_another_things_page_is_judged():
    scripted = model(
        row=lambda p: {"cells": {"seats": cell(p, 310, "Seats: 310")}}, citation={"supported": [1], "unsourced": [2]}
    )
    table = create_table_graph(scripted, sources=[ScriptedSource(PAGES[1:2])])
    output = table.invoke({"ask": "Seats", "rows": ["Heron", "Hero"], "columns": ["seats"]})
    assert verdicts(output) == {"Heron": ["supported"], "Hero": ["unsourced"]}


def test_a_search_that_failed_is_not_called_not_stated():
    table = create_table_graph(model(row=seats), sources=[ScriptedSource(error=RuntimeError("down"))])
    output = table.invoke({"ask": "Seats", "rows": ["Puffin"], "columns": ["seats"]})
    assert (verdicts(output), output["status"]) == ({"Puffin": ["failed"]}, "failed")


ROUNDS = [
    {"rows": [{"name": "Heron", "from": ["P1"]}, "Tern", "the HERON", "Kraken"]},
    {"search": ["night"]},
    {"rows": ["Tern", "Puffin"]},
    {"rows": [], "coverage": "Two pages list them."},
]


def test_the_lead_finds_rows_until_a_round_adds_none():
    scripted = model(lead=ROUNDS, row=seats)
    table = create_table_graph(scripted, sources=[ScriptedSource(PAGES)], checkpointer=InMemorySaver())
    output = table.invoke({"ask": "Boats of the bay", "columns": ["seats"]}, THREAD)
    assert (values(output), output["status"]) == ({"Heron": [310], "Tern": [40], "Puffin": [None]}, "complete")
    assert output["gaps"] == [
        "Left out, as no source showed them: Kraken",
        "The rows were found by searching until no new one turned up. Others may exist.",
        "The lead's view of the list: Two pages list them.",
    ]
    assert sheets.tag("found", scripted.prompts("lead")[-1]) == "Heron\nTern\nPuffin"
    again = table.invoke({}, THREAD, context={"follow_up": True})
    assert (again["rows"], again["usage"]["calls"]) == (output["rows"], 0)


def test_a_search_that_is_cut_short_says_so():
    table = create_table_graph(model(lead=ROUNDS, row=seats), sources=[ScriptedSource(PAGES)])
    output = table.invoke({"ask": "Boats of the bay", "columns": ["seats"]}, context={"max_rounds": 1})
    assert output["status"] == "incomplete"
    assert "The search for rows was cut short, so rows may be missing." in output["gaps"]


def test_a_follow_up_redoes_researched_cells_only_if_a_document_has_changed(tmp_path):
    folder = sheets.write(tmp_path / "docs", {"heron.md": "# Heron\n\nSeats: 310", "tern.md": "# Tern\n\nIt takes 40"})
    scripted = model(row=seats)
    table = sheets.graph(scripted, folder, checkpointer=InMemorySaver())
    table.invoke({"ask": "Seats", "rows": ["Heron", "Tern", "Puffin"], "columns": ["seats"]}, THREAD)
    scripted.calls.clear()
    table.invoke({}, THREAD, context={"follow_up": True})
    assert not scripted.calls
    sheets.write(folder, {"refit.md": "From March, every boat loses forty seats."})
    table.invoke({}, THREAD, context={"follow_up": True})
    assert sorted(sheets.tag("row", prompt) for prompt in scripted.prompts("row")) == ["Heron", "Puffin", "Tern"]


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        ("Python 3.1.1", "Python 3.11", 2),
        ("Model 1.5", "Model 15", 2),
        ("Route 1 2", "Route 12", 2),
        ("Calibre .50", "Calibre 50", 2),
        ("BBB-", "BBB", 2),
        ("C#", "C", 2),
        ("कमल", "कमला", 2),
        ("Boeing 737-800", "boeing 737 800", 1),
        ("GPT-4", "GPT4", 1),
        ("Håland", "Haland", 2),
        ("Sør", "Sor", 2),
        ("A*", "A", 2),
        ("https://a.example", "https://b.example", 2),
        ("Håland", "HA\u030aLAND", 1),
        ("The Café, Inc.", "Café Inc", 1),
    ],
)
def test_found_rows_are_merged_only_if_they_are_spellings_of_one_name(first, second, rows):
    source = ScriptedSource([Page("https://list.example/", "All", f"All of them are {first} and {second}.")])
    found = {"rows": [{"name": name, "from": ["P1"]} for name in (first, second)]}
    scripted = model(lead=found, row={"cells": {"year": None}})
    output = create_table_graph(scripted, sources=[source]).invoke({"ask": "All of them", "columns": ["year"]})
    assert [row["row"] for row in output["rows"]] == [first, second][:rows]


def test_what_was_left_out_of_the_users_rows_stays_in_the_output_until_they_give_others():
    source = ScriptedSource([Page("https://list.example/", "All", "Birch is in Oslo.")])
    graph = create_table_graph(model(row={"cells": {"town": None}}), sources=[source], checkpointer=InMemorySaver())
    thread, again = {"configurable": {"thread_id": "1"}}, {"follow_up": True}
    given = {"ask": "Towns", "columns": ["town"], "rows": ["Birch"]}
    output = graph.invoke({**given, "rows_notes": ["Left out as a total: Sum"]}, thread)
    assert output["gaps"] == ["On your rows: Left out as a total: Sum"]
    assert "Left out as a total" in output["messages"][-1].text
    assert graph.invoke({"ask": "Towns"}, thread, context=again)["gaps"] == output["gaps"]
    assert graph.invoke(given, thread, context=again)["gaps"] == []
