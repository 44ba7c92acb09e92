"""deepagents, set up for research as its users do. Prints its report.

python bench/trial_peer.py MODEL_URL SEARCH_URL QUESTION
"""

import asyncio
import os
import sys

from deepagents import create_deep_agent
from langchain_openai import ChatOpenAI
from tavily import AsyncTavilyClient

LEAD = (
    "You lead research. Hand topics to researchers, five at a time at most, in up to three rounds. Then write the "
    "report in Markdown. Cite inline, as [1], and end with a numbered list of the sources' URLs."
)
RESEARCHER = "Research your topic in ten tool calls or fewer. Report detailed findings, with the URL of each."


async def research(model_url: str, search_url: str, question: str) -> str:
    client = AsyncTavilyClient(api_key="none", api_base_url=search_url)

    async def web_search(query: str, max_results: int = 5) -> str:
        """Search the web, for the URL, title and a snippet of each result."""
        results = (await client.search(query, max_results=max_results))["results"]
        return "\n\n".join("\n".join((one["url"], one["title"], one["content"])) for one in results)

    async def fetch_page(url: str) -> str:
        """Get the whole text of a page."""
        results = (await client.extract([url]))["results"]
        return results[0]["raw_content"] if results else "not found"

    tools = [web_search, fetch_page]
    researcher = {
        "name": "researcher",
        "description": "Researches a topic.",
        "tools": tools,
        "system_prompt": RESEARCHER,
    }
    model = ChatOpenAI(model=os.environ["FANFOLD_MODEL"], base_url=model_url, timeout=1800)
    agent = create_deep_agent(model, subagents=[researcher], system_prompt=LEAD)
    return (await agent.ainvoke({"messages": [("user", question)]}))["messages"][-1].text


if __name__ == "__main__":
    print(asyncio.run(research(*sys.argv[1:])))
