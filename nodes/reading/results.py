"""What a model has asked for and been given. Its ids for sources and passages follow from their order here."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NotRequired

from typing_extensions import TypedDict

from ...evidence.passages import Passage
from ...llm.prompts import as_data, as_data_lines, within
from ..listing import list_passages, source_name


class Request(TypedDict):
    """`label` is the call as people and the model read it."""

    tool: str
    arguments: dict[str, Any]
    label: str


class ToolResult(TypedDict):
    """`passages` are in reading order, and none was in an earlier result. `excerpted` pages have more to read."""

    request: Request
    passages: list[Passage]
    excerpted: list[str]
    origins: dict[str, int]
    errors: list[str]
    best_first: NotRequired[list[int]]
    """The places in `passages`, by rank."""
    guidance: NotRequired[str]
    """Shown after the passages, and not to be cited: an outline, or that there is more."""
    batch: NotRequired[int]
    """The same for the calls of one reply."""


def passages_in(results: Sequence[ToolResult]) -> list[Passage]:
    """A passage's id is its place here, counted from 1."""
    return [passage for result in results for passage in result["passages"]]


def passage_ids(results: Sequence[ToolResult]) -> dict[int, str]:
    return {number: f"P{number}" for number in range(1, len(passages_in(results)) + 1)}


def source_ids(results: Sequence[ToolResult]) -> dict[str, str]:
    urls = dict.fromkeys(passage["url"] for passage in passages_in(results))
    return {url: f"S{number}" for number, url in enumerate(urls, 1)}


def best_within(tokens: float, results: Sequence[ToolResult]) -> set[int]:
    """The ids of the passages that fit. A tight context loses the weakest of every call, but never the very best."""
    ranked: list[list[int]] = []
    before = 0
    for result in results:
        ranked.append([before + place + 1 for place in result.get("best_first", range(len(result["passages"])))])
        before += len(result["passages"])
    numbers, passages = [number for rank in zip_longest(*ranked) for number in rank if number], passages_in(results)
    alone = ((number, list_passages([(f"[P{number}]", passages[number - 1])])) for number in numbers)
    return set(within(tokens, alone) or numbers[:1])


def list_results(results: Sequence[ToolResult], ids: Mapping[int, str]) -> list[str]:
    """One text for each result, with the passages that have `ids`, by their places counted from 1."""
    sources, before, listed = source_ids(results), 0, list[str]()
    for result in results:
        numbered = enumerate(result["passages"], before + 1)
        entries = [(f"[{ids[number]}]", passage) for number, passage in numbered if number in ids]
        before += len(result["passages"])

        def opening(passage: Passage, excerpted: Collection[str] = result["excerpted"]) -> str:
            excerpt = " (excerpt)" if passage["url"] in excerpted else ""
            return f"[{sources[passage['url']]}] {source_name(passage)}{excerpt}"

        lines = [
            f"{result['request']['tool']}: {as_data(result['request']['label'])}",
            *(f"This call failed: {as_data(error)}" for error in result["errors"]),
            list_passages(entries, opening),
            as_data_lines(result.get("guidance", "")),
        ]
        if not (result["passages"] or result["errors"] or result.get("guidance")):
            lines.append("Nothing new.")
        listed.append("\n".join(filter(None, lines)))
    return listed
