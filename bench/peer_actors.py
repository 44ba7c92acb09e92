"""The model's part for each peer: the same research decisions, in the reply format that each asks for.

An actor takes the request's body, its text and the job. It returns text, a dict to send as JSON, or tool calls.
"""

import json
from collections.abc import Sequence
from typing import Any

from script import FINDINGS_PER_TOPIC, REPORT_SENTENCES, Job, Search, all_searches, own_topic, statements, topics

Json = dict[str, Any]
Reply = str | Json | list[tuple[str, Json]]


def open_deep_research(body: Json, text: str, job: Job) -> Reply:
    schema = (body.get("response_format") or Json()).get("json_schema", {}).get("name")
    turn, tools = _tool_turns(body), _tool_names(body)
    if schema == "ClarifyWithUser":
        return {"need_clarification": False, "question": "", "verification": "I will start the research now."}
    if schema == "ResearchQuestion":
        return {"research_brief": job["question"]}
    if schema == "Summary":  # Its prompt asks for 25 to 30% of the page. The cap is in its favour.
        page = text.partition("<webpage_content>")[2].rpartition("</webpage_content>")[0].split()
        return {"summary": " ".join(page[: min(len(page) // 4, 300)]), "key_excerpts": ""}
    if "ConductResearch" in tools:
        if turn < len(job["rounds"]):
            return [("ConductResearch", {"research_topic": topic["objective"]}) for topic in job["rounds"][turn]]
        return [("ResearchComplete", {})]
    if "tavily_search" in tools:
        searches = own_topic(text, job)["searches"]
        if turn < len(searches):
            return [("tavily_search", {"queries": [searches[turn]["query"]]})]
        return [("ResearchComplete", {})]
    if turn:  # Its compression step asks for everything verbatim, and is given only the findings.
        asked = next(topic for topic in topics(job) if topic["searches"][0]["query"] in text)
        return _numbered(asked["searches"], FINDINGS_PER_TOPIC)
    return _numbered(all_searches(job), REPORT_SENTENCES)


def deepagents(body: Json, text: str, job: Job) -> Reply:
    turn = _tool_turns(body)
    if "task" in _tool_names(body):
        if turn < len(job["rounds"]):
            batch = job["rounds"][turn]
            return [("task", {"description": topic["objective"], "subagent_type": "researcher"}) for topic in batch]
        return _numbered(all_searches(job), REPORT_SENTENCES)
    searches = own_topic(text, job)["searches"]
    if turn < len(searches):
        return [("web_search", {"query": searches[turn]["query"]})]
    return _numbered(searches, FINDINGS_PER_TOPIC)


def gpt_researcher(body: Json, text: str, job: Job) -> Reply:
    if "agent_role_prompt" in text:
        return {"server": "Researcher", "agent_role_prompt": "You are a careful research assistant."}
    if "You must respond with a list of strings" in text:
        return json.dumps([search["query"] for search in all_searches(job)], ensure_ascii=False)
    written = statements(all_searches(job), REPORT_SENTENCES)
    return " ".join(f"{line} ([Source]({search['url']}))" for line, search in written)


def _numbered(searches: Sequence[Search], count: int) -> str:
    body = " ".join(f"{line} [{searches.index(search) + 1}]" for line, search in statements(searches, count))
    return body + "\n\n### Sources\n" + "\n".join(f"[{n}] Title: {s['url']}" for n, s in enumerate(searches, 1))


def _tool_turns(body: Json) -> int:
    return sum(bool(message.get("tool_calls")) for message in body["messages"])


def _tool_names(body: Json) -> set[str]:
    return {tool["function"]["name"] for tool in body.get("tools") or ()}
