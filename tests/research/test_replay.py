"""A model-written transcript, replayed over our own manual."""

import json
import re
import shutil
from pathlib import Path

from fanfold.graphs import create_research_graph
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder
from tests.support.story import tag

TRANSCRIPT = json.loads(Path(__file__).with_name("transcript.json").read_text(encoding="utf-8"))
DOCS = Path(__file__).parents[2] / "docs"


def subagent(prompt):
    turn = next(turn for turn in TRANSCRIPT["subagents"] if turn["objective"] == tag("objective", prompt))
    ids = {
        old: re.search(rf"\[(P\d+)\](?:(?!\[P).)*{words}", " ".join(prompt.split()))[1]
        for old, words in turn["passages"].items()
    }
    return re.sub(r"P\d+", lambda old: ids[old[0]], turn["reply"])


def test_the_transcript_ends_in_a_report_cited_to_the_manual(tmp_path):
    docs = shutil.copytree(DOCS, tmp_path / "docs", ignore=shutil.ignore_patterns("images"))
    model = ScriptedModel(lead=TRANSCRIPT["lead"], subagent=subagent, citation=TRANSCRIPT["citation"])
    result = create_research_graph(model, sources=[Folder(docs)]).invoke({"question": TRANSCRIPT["question"]})

    assert (result["status"], result["gaps"]) == ("complete", [])
    assert [claim["verdict"] for claim in result["claims"]] == ["supported", "supported", "derived", "supported"]
    assert list(dict.fromkeys(source["url"].partition("#")[0] for source in result["sources"])) == [
        (docs / name).as_uri() for name in ("budgets.md", "reliability.md")
    ]
    assert "A resume repeats at most the step" in " ".join(" ".join(result["claims"][1]["quotes"]).split())
