"""research with a schema"""

import json

from pydantic import BaseModel

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedSource
from fanfold.tools import Page
from tests.support import story
from tests.support.command import fanfold
from tests.table import sheets
from tests.table.sheets import cell

PAGES = [
    Page("https://ferry.example/", "Ferry", "The ferry carries 310 passengers."),
    Page("https://launch.example/", "Launch", "The launch carries 40 passengers."),
]


class Boat(BaseModel):
    name: str
    passengers: int


class Fleet(BaseModel):
    boats: list[Boat]
    owner: str | None
    flag: str = "unknown"


def boats(prompt, launch=40):
    ferry = {"name": cell(prompt, "ferry", "310"), "passengers": cell(prompt, "310", "310")}
    return {
        "cells": {"boats": [ferry, cell(prompt, {"name": "launch", "passengers": launch}, "40 pass")], "owner": None}
    }


def research(*answers, schema=Fleet):
    lead = [story.plan("ferry", "launch"), story.done("The ferry carries 310 passengers. [F1]"), *answers]
    model = story.model(lead=lead, citation=sheets.approve)
    graph = create_research_graph(model, sources=[ScriptedSource(PAGES)], schema=schema)
    return graph.invoke({"question": "Which boats are there?"}), model


def test_the_answer_fits_the_schema_and_each_leaf_has_a_quote():
    output, model = research(boats)
    assert output["answer"] == {
        "boats": [{"name": "ferry", "passengers": 310}, {"name": "launch", "passengers": 40}],
        "owner": None,
    }
    assert Fleet.model_validate(output["answer"]).flag == "unknown"
    assert output["cells"]["boats[1].passengers"] == {
        "value": 40,
        "quote": "The launch carries 40 passengers.",
        "url": "https://launch.example/",
        "verdict": "supported",
    }
    assert (output["cells"]["owner"]["verdict"], output["status"]) == ("not_stated", "complete")
    assert "passengers" in sheets.tag("question", model.prompts("lead")[0])
    assert "launch | boats.passengers | 40" in model.prompts("citation")[-1]
    assert output["usage"]["calls"] == len(model.calls)


def test_a_leaf_that_its_source_does_not_have_is_flagged():
    output, _ = research(lambda prompt: boats(prompt, 45))
    assert output["cells"]["boats[1].passengers"]["verdict"] == "weak"
    assert "Values that their sources do not bear out: boats[1].passengers" in output["gaps"]
    assert (output["answer"], output["status"]) == (None, "incomplete")


def test_a_flagged_value_is_kept_out_of_the_answer():
    def reply(prompt):
        right, wrong = cell(prompt, 310, "310"), cell(prompt, 45, "40 pass")
        return {"cells": {"a": right, "b": wrong, "c": wrong, "d": [wrong, right]}}

    whole, optional = {"type": "integer"}, {"type": ["integer", "null"]}
    fields = {"a": whole, "b": whole, "c": optional, "d": {"type": "array", "items": optional}}
    output, _ = research(reply, schema={"properties": fields})
    assert (output["answer"], output["cells"]["b"]["value"]) == ({"a": 310, "c": None, "d": [None, 310]}, 45)


def test_a_wrong_type_is_asked_for_again():
    output, model = research(lambda prompt: boats(prompt, "many"), boats)
    assert "boats[1].passengers: 'many' is not of type 'integer'" in model.prompts("lead")[-1]
    assert output["answer"]["boats"][1]["passengers"] == 40


def test_a_required_value_that_was_not_found_leaves_no_answer_but_keeps_the_cells():
    output, _ = research(lambda prompt: boats(prompt, None))
    assert (output["answer"], output["status"]) == (None, "incomplete")
    assert "boats.1 'passengers' is a required property" in output["gaps"][0]
    assert output["cells"]["boats[0].passengers"]["value"] == 310


def test_the_schema_need_not_be_an_object():
    schema = {"type": "array", "items": {"type": "integer"}}
    output, _ = research(lambda prompt: {"cells": {"answer": [cell(prompt, 310, "310")]}}, schema=schema)
    assert (output["answer"], list(output["cells"])) == ([310], ["answer[0]"])


def test_without_a_schema_the_output_has_neither_key():
    assert not {"answer", "cells"} & set(research(schema=None)[0])


def test_the_command_takes_a_file(provider, tmp_path):
    provider.chat = lambda request: (
        json.dumps({"cells": {"n": None}}) if "<row>" in request.prompt else story.reply(request.prompt)
    )
    (schema := tmp_path / "schema.json").write_text('{"properties": {"n": {"type": ["integer", "null"]}}}')
    output = json.loads(fanfold("research", story.QUESTION, "--schema", schema, "--json").stdout)
    assert output["answer"] == {"n": None}
    assert fanfold("resume", output["run_id"]).stdout.endswith('```json\n{\n  "n": null\n}\n```\n')
    assert "would overwrite" in fanfold("show", output["run_id"], "-o", schema).stderr
