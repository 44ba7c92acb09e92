"""The research graph as a tool for an agent."""

from typing import Any

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, Field

from ..llm import ModelChoice
from ..nodes.research.state import ResearchOutput
from ..runtime.errors import UsageError
from .research import create_research_graph

_DESCRIPTION = (
    "Research a question in depth and return a report whose claims are checked against their numbered sources. "
    "It takes a while, so ask one whole question rather than several small ones. "
    "When you pass the findings on, keep their sources and any warnings."
)


class _Arguments(BaseModel):
    question: str = Field(description="The question, with all that it needs: the researchers see nothing else.")


def create_research_tool(
    model: ModelChoice | None = None, *, name: str = "research", description: str = _DESCRIPTION, **options: Any
) -> BaseTool:
    """A tool whose content is the cited report, and whose artifact is the graph's whole output.

    `model` and `options` are the arguments of `create_research_graph`.
    """
    graph = create_research_graph(model, **options)

    def research(question: str) -> tuple[str, ResearchOutput]:
        return _result(graph.invoke({"question": question}))

    async def research_async(question: str) -> tuple[str, ResearchOutput]:
        return _result(await graph.ainvoke({"question": question}))

    return StructuredTool(
        name=name,
        description=description,
        args_schema=_Arguments,
        func=research,
        coroutine=research_async,
        response_format="content_and_artifact",
    )


def _result(output: ResearchOutput) -> tuple[str, ResearchOutput]:
    if not output["status"]:
        raise UsageError("A tool can pause for review_plan or clarify only inside an agent that has a checkpointer.")
    return output["report"], output
