"""Runs one system against world.py, in that system's own environment: contestant.py SYSTEM ADDRESS SEED...

It prints a line of JSON for each seed.
"""

# The peers are installed only in their own environments.
# pyright: basic, reportMissingImports=false

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from urllib.request import urlopen

from script import REPORT_SENTENCES, STATEMENT_WORDS

Research = Callable[[str], Awaitable[str]]


def fanfold(address: str, **settings: str) -> Research:
    # fanfold loads these on first use. The peers load theirs on import, before the clock starts.
    import genai_prices.data  # noqa: F401
    import langchain_openai  # noqa: F401
    import openai.resources.chat  # noqa: F401
    import tavily  # noqa: F401

    from fanfold.graphs import create_research_graph

    graph = create_research_graph(settings=settings)

    async def research(question: str) -> str:
        result = await graph.ainvoke({"question": question})
        if result["status"] != "complete":
            raise RuntimeError(result["gaps"])
        return result["report"]

    return research


def open_deep_research(address: str) -> Research:
    from open_deep_research import utils
    from open_deep_research.deep_researcher import deep_researcher

    utils.AsyncTavilyClient = partial(utils.AsyncTavilyClient, api_base_url=address)

    async def research(question: str) -> str:
        return (await deep_researcher.ainvoke({"messages": [("user", question)]}))["final_report"]

    return research


def deepagents(address: str, *, whole_pages: bool) -> Research:
    from deepagents import create_deep_agent
    from langchain_openai import ChatOpenAI
    from tavily import AsyncTavilyClient

    client = AsyncTavilyClient(api_base_url=address)

    async def web_search(query: str) -> str:
        """Search the web."""
        found = await client.search(query, max_results=5, include_raw_content=whole_pages)
        return "\n\n".join(f"{page['url']}\n{page['raw_content'] or page['content']}" for page in found["results"])

    researcher = {
        "name": "researcher",
        "description": "Researches one topic.",
        "system_prompt": "Research the topic and return findings with URLs.",
        "tools": [web_search],
    }
    prompt = "Delegate research, then write a cited report."
    agent = create_deep_agent(ChatOpenAI(model="gpt-4.1"), subagents=[researcher], system_prompt=prompt)

    async def research(question: str) -> str:
        return (await agent.ainvoke({"messages": [("user", question)]}))["messages"][-1].text

    return research


def gpt_researcher(address: str) -> Research:
    from gpt_researcher import GPTResearcher
    from gpt_researcher.retrievers import TavilySearch
    from gpt_researcher.utils import costs

    costs.tiktoken = None  # Its estimate of the cost would download a vocabulary.
    TavilySearch.base_url = property(lambda _: f"{address}/search", lambda *_: None)

    async def research(question: str) -> str:
        researcher = GPTResearcher(query=question, verbose=False)
        await researcher.conduct_research()
        return await researcher.write_report()

    return research


SYSTEMS: dict[str, Callable[[str], Research]] = {
    "fanfold": fanfold,
    "fanfold, sections": partial(fanfold, writing="sections"),
    "fanfold, quick": partial(fanfold, depth="quick"),
    "open-deep-research": open_deep_research,
    "deepagents, full pages": partial(deepagents, whole_pages=True),
    "deepagents, snippets": partial(deepagents, whole_pages=False),
    "gpt-researcher": gpt_researcher,
}


def get(url: str) -> Any:
    with urlopen(url) as response:
        return json.load(response)


async def main(system: str, address: str, *seeds: str) -> None:
    research = SYSTEMS[system](address)
    for seed in seeds:
        question = get(f"{address}/job?seed={seed}")["question"]
        started, cpu = time.perf_counter(), time.process_time()
        report = await research(question)
        times = {"wall_s": time.perf_counter() - started, "cpu_s": time.process_time() - cpu}
        if len(report.split()) < REPORT_SENTENCES * STATEMENT_WORDS:
            raise RuntimeError(f"The report is short: {report}")
        print("\n" + json.dumps({"seed": int(seed), **times, **get(f"{address}/stats")}), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
