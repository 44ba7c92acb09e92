"""How long whole runs on large inputs keep the event loop from its other work.

    python -m bench.stalls

A task asks to be woken every 10 ms. A stall is the CPU time that the process spent before it was.
"""

import asyncio
import resource
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from fanfold.graphs import create_citation_graph, create_verify_graph
from fanfold.runtime.settings import Operator
from fanfold.testing import ScriptedModel

from .growth_inputs import table

_APPROVAL = {"supported": ["1-5000"]}


async def report(name: str, run: Awaitable[Any]) -> None:
    task, start, longest = asyncio.ensure_future(run), time.process_time(), 0.0
    while not task.done():
        before = time.process_time()
        await asyncio.sleep(0.01)
        longest = max(longest, time.process_time() - before)
    if gaps := task.result()["gaps"]:
        raise SystemExit(f"{name} did not check everything: {gaps}")
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name:44} {seconds:5.1f} s of CPU, longest stall {longest:.2f} s; {peak} MB so far", flush=True)


async def main(folder: Path) -> None:
    verify = create_verify_graph(model=ScriptedModel(citation=_APPROVAL), operator=Operator(docs=[folder]))
    citation = create_citation_graph(model=ScriptedModel(citation=_APPROVAL))

    async def verified(name: str, claims: list[str], file: str, text: str) -> None:
        await asyncio.to_thread((folder / file).write_text, text)
        # Pandoc escapes its brackets, which takes one more reading of the report.
        written = "".join(f"{claim} \\[1\\]\n\n" for claim in claims) + f"## Sources\n\n1. [Source]({file})\n"
        await report(name, verify.ainvoke({"report": written}, context={"offline": True, "use_model": True}))

    claims = [f"Part {number} weighs {number * 37 % 1000} grams." for number in range(3_000)]
    figures = f"The counts were {', '.join(str(100 + number * 37 % 900) for number in range(550))}."
    await verified("verify, to warm up", claims[:1], "one.md", claims[0])
    await verified("verify, 75,000 blank lines", claims[:1], "blank.md", "Parts\n" + "\n" * 75_000 + claims[0])
    await verified("verify, a sentence of 550 figures", [figures], "figures.md", figures)
    await verified("verify, 3,000 claims", claims, "parts.md", "\n\n".join(claims))
    await report(
        "citation, 3,000 claims and documents", citation.ainvoke({"report": "\n\n".join(claims), "documents": claims})
    )
    await verified(
        "verify, two claims and a 10 MB table", claims[:2], "table.md", await asyncio.to_thread(table, 320_000)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
