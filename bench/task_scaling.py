"""The CPU that one subtask costs, in a small plan and in a large one.

    python bench/task_scaling.py [SIZE ...]

Each subtask edits one line of its own file. The model is scripted and answers at once, so all that is counted is ours
and LangGraph's.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from fanfold.graphs import create_task_graph
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import open_storage
from fanfold.testing import ScriptedModel

REPEATS = 3
WAYS = ("ainvoke", "invoke", "ainvoke, SQLite")


async def milliseconds_each(size: int, way: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "files")).mkdir()
        for number in range(size):
            (folder / f"{number}.txt").write_text("".join(f"line {line}\n" for line in range(50)))
        model = ScriptedModel(
            planner={"subtasks": [{"target": f"{number}.txt", "instruction": "Edit it."} for number in range(size)]},
            worker="Done.\n<find>line 25</find><replace>the middle</replace>",
            synthesis="All done.",
        )
        async with open_storage(Operator(home=Path(scratch, "home"))) as storage:
            saver = storage.checkpointer if "SQLite" in way else None
            graph = create_task_graph(model, files=folder, settings={"max_subtasks": size}, checkpointer=saver)
            began, task = time.process_time(), {"task": "Edit every file."}
            if way == "invoke":
                result = await asyncio.to_thread(graph.invoke, task)
            else:
                result = await graph.ainvoke(task, {"configurable": {"thread_id": "bench"}})
            spent = time.process_time() - began
    assert len(result["changes"]) == size, result["answer"]
    return 1000 * spent / size


async def main(sizes: list[int]) -> None:
    await milliseconds_each(5, WAYS[0])  # imports are not a subtask's cost
    print("CPU ms a subtask".ljust(18), *(f"{size:7}" for size in sizes), "  last/first")
    for way in WAYS:
        costs = [statistics.median([await milliseconds_each(size, way) for _ in range(REPEATS)]) for size in sizes]
        print(way.ljust(18), *(f"{cost:7.1f}" for cost in costs), f"{costs[-1] / costs[0]:12.2f}", flush=True)


if __name__ == "__main__":
    asyncio.run(main([int(size) for size in sys.argv[1:]] or [100, 1000]))
