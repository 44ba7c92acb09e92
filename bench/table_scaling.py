"""The CPU that one row costs, and the peak memory, in a small table and in a large one.

    python bench/table_scaling.py [ROWS ...]

Each row is a file with three cells, which are all judged. The model is scripted and answers at
once, and the run is stored as the command line stores it: in SQLite, or in PostgreSQL with FANFOLD_DATABASE_URL. Each
size runs in a process of its own. Indexing the folder is counted.
"""

import asyncio
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from uuid import uuid4

from fanfold.graphs import create_table_graph
from fanfold.runtime.settings import Operator
from fanfold.runtime.storage.runs import open_storage
from fanfold.testing import ScriptedModel

LEASE = "Tenant: Firm {0}\nRent: ${0}\n\nThe flat lies in Oslo, and is let as it stands. " + "Both sides agree. " * 40
REQUEST = {"ask": "The terms of each lease", "columns": ["tenant", "rent:number", "city"]}


def scripted_model() -> ScriptedModel:
    def row(prompt: str) -> dict[str, Any]:
        model.calls.clear()  # Its record of the prompts is no part of the table's memory.
        number = int(re.findall(r"<row>(\d+)", prompt)[0])
        values = {"tenant": f"Firm {number}", "rent": number, "city": "Oslo"}
        return {"cells": {name: {"value": value, "from": ["P1", "P2"]} for name, value in values.items()}}

    return (model := ScriptedModel(row=row, citation={"supported": ["1-30"]}))


async def cpu_seconds(size: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "leases")).mkdir()
        for number in range(1, size + 1):
            (folder / f"{number}.txt").write_text(LEASE.format(number))
        operator = Operator.load(home=Path(scratch, "home"), docs=[folder])
        async with open_storage(operator) as storage:
            graph = create_table_graph(scripted_model(), operator=operator, checkpointer=storage.checkpointer)
            began, thread = _cpu(), uuid4().hex
            table = await graph.ainvoke(
                REQUEST, {"configurable": {"thread_id": thread}}, context={"yes": True}, durability="sync"
            )
            spent = _cpu() - began
            await storage.checkpointer.adelete_thread(thread)
    assert (len(table["rows"]), table["gaps"]) == (size, []), table["gaps"]
    return spent


def _cpu() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(size: int) -> tuple[float, float]:
    asyncio.run(cpu_seconds(5))  # Imports are not a row's cost.
    milliseconds = 1000 * asyncio.run(cpu_seconds(size)) / size
    return milliseconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    print("  rows  CPU ms a row  peak MB")
    for rows in [int(size) for size in sys.argv[1:]] or [1000, 10_000]:
        with ProcessPoolExecutor(1) as process:
            print("{:6} {:13.1f} {:8.0f}".format(rows, *process.submit(measure, rows).result()), flush=True)
