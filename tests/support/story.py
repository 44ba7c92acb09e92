"""A small invented world, and a model that researches it by reading our prompts."""

import json
import re

from fanfold.testing import ScriptedModel, ScriptedSource
from fanfold.tools import Page

FACTS = {
    "lighthouse": "The lighthouse was lit in 1871 and stands 42 metres tall.",
    "ferry": "The ferry carries 310 passengers on each crossing.",
    "orchard": "The orchard grows 17 kinds of pear.",
    "mill": "The mill ground barley until 1954.",
    "bridge": "The bridge has 9 arches of red sandstone.",
    "quarry": "The quarry employed 260 masons at its peak.",
    "harbour": "The harbour freezes for 23 days in a typical winter.",
}
TOPICS = list(FACTS)
PAGES = [Page(f"https://{topic}.example/about", topic.title(), fact) for topic, fact in FACTS.items()]
QUESTION = "What is there on the island?"


def tag(name, prompt):
    """A subagent's prompt has one `results` for each of its replies."""
    first, *later = re.findall(f"<{name}>(.*?)</{name}>", prompt, re.DOTALL)
    return "".join([first, *later]) if name == "results" else first


def role_of(prompt):
    return "subagent" if "<objective>" in prompt else "citation" if "<report>" in prompt else "lead"


def plan(*topics):
    return {"done": False, "subtasks": [{"objective": topic, "where_to_look": "anywhere"} for topic in topics]}


def done(report):
    return f'{{"done": true}}\n{report}'


def report_all(prompt):
    findings = re.findall(r"^\[(F\d+)\] (.*?\.) \(", tag("findings", prompt), re.MULTILINE)
    return done(" ".join(f"{statement} [{number}]" for number, statement in findings))


def state_passages(prompt):
    passages = re.findall(r"^\[(P\d+)\] (.*)", tag("results", prompt), re.MULTILINE)
    return {"findings": [f"{text} [{number}]" for number, text in passages[:1]]}


def approve_all(prompt):
    return {"supported": [int(number) for number in re.findall(r"^(\d+)\. ", tag("report", prompt), re.MULTILINE)]}


def lead(prompt):
    """Three subtasks, then two, then done."""
    researched = prompt.count("Researched:")
    if researched >= 5 or "This is the last round" in prompt:
        return report_all(prompt)
    return plan(*TOPICS[3:5]) if researched else plan(*TOPICS[:3])


def reply(prompt):
    answer = {"lead": lead, "subagent": state_passages, "citation": approve_all}[role_of(prompt)](prompt)
    return answer if isinstance(answer, str) else json.dumps(answer)


def model(**script):
    return ScriptedModel(**{"lead": lead, "subagent": state_passages, "citation": approve_all, **script})


def source():
    return ScriptedSource(PAGES)
