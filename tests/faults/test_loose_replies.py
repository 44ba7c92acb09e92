"""Replies that say the right thing in a form that the prompt did not ask for."""

import json

import pytest

from fanfold.nodes.research.report_text import unwrapped
from fanfold.tools import Page
from tests.faults.scenes import play, research, sent
from tests.support.provider import Completion
from tests.support.story import FACTS, done

FACT, URL = FACTS["ferry"], "https://ferry.example/Ferry_(boat)"
REPORT = f"# Boats\n\n{FACT} [F1]\n\nIt sank in 1999. [F1]"


@pytest.mark.parametrize(
    "reply",
    [
        done(f"```markdown\n{REPORT}\n```"),
        done(f"```markdown\n{REPORT}"),
        done(f"```\n{REPORT}\n```"),
        f"```json\n{done(REPORT)}\n```",
        f"```md\n{REPORT}\n```",
        done("\n".join(f"    {line}" for line in REPORT.splitlines())),
        f'{REPORT}\n\n```json\n{{"done": true}}\n```',
        json.dumps({"done": True, "report": REPORT}) + " I hope that this helps!" * 9,
        json.dumps({"done": True, "report": REPORT.split("\n\n")}),
        json.dumps({"done": True, "answer": REPORT}),
        done(REPORT.replace(". [F1]", " (F1).")),
        done(REPORT.replace("[F1]", "<sup>[F1]</sup>")),
    ],
)
def test_a_report_is_checked_however_it_is_wrapped(provider, reply):
    play(provider, report=reply)
    result = research()
    assert [claim["verdict"] for claim in result["claims"]] == ["supported", "weak"]
    assert result["report"].startswith(f"# Boats\n\n{FACT} [1]\n\n")
    assert "```" not in result["report"]


@pytest.mark.parametrize(
    "text",
    [
        "```\nls\n```\n\nIt lists. [F1]\n\n```\npwd\n```",
        "```\nls\n```\nIt lists. [F1]",
        "He won Formula One (F1). [F2]",
    ],
)
def test_code_and_names_are_not_taken_for_wrapping(text):
    assert unwrapped(text) == text


@pytest.mark.parametrize(
    "reply",
    [
        f"Findings:\n- Up to 310 people ride. ({URL})",
        f"1. Up to 310 people ride.\n   Source: [Ferry]({URL})",
        "* Up to 310 people ride. [P1]",
        {"findings": [f"Up to 310 people ride. (Source: {URL})"]},
        {"findings": [{"claim": "Up to 310 people ride.", "source_url": URL, "confidence": 2}]},
        {"findings": [{"statement": "Up to 310 people ride.", "sources": ["P1"]}], "call": None},
        {"findings": "Up to 310 people ride.【P1】"},
        {"findings": ["Up to 310 people ride. [S1]"]},
        {"findings": ["Up to 310 people ride. [S1, P1-P1]"]},
    ],
)
def test_a_finding_may_name_its_source_in_any_usual_way(provider, reply):
    provider.pages = [Page(URL, "Ferry", FACT), Page("https://other.example/", "Other", "A ferry is a kind of boat.")]
    play(provider, ("ferry passengers",), subagent=reply)
    [finding] = research()["findings"]
    assert (finding["statement"], finding["urls"]) == ("Up to 310 people ride.", [URL])
    assert len(sent(provider, "subagent")) == 1


@pytest.mark.parametrize(
    "reply", ["- Lava is hot. (https://made-up.example/)", Completion("- Up to 310 people ride. [P1]\n- It", "length")]
)
def test_a_plain_list_that_is_invented_or_cut_off_is_a_failure(provider, reply):
    play(provider, subagent=reply)
    result = research()
    assert (result["status"], [finding["statement"] for finding in result["findings"]]) == ("incomplete", [FACT])
    assert "made-up" not in result["report"]


def test_doubts_may_come_as_a_list_of_objects(provider):
    play(provider, citation={"weak": [{"claim": 1, "reason": "no year"}]})
    assert "[weak: no year]" in research()["report"]
