"""The tokens that a table's workers are sent, as a share of those in its files.

    python bench/table_reading.py FOLDER COLUMN...

The scripted worker either answers from what it is first shown, or first makes one more search for every column. This
measures cost alone, and not whether the values were among the passages. Tokens are fanfold's own estimate.
"""

import sys
from typing import Any

from fanfold.graphs import create_table_graph
from fanfold.nodes.table.files import file_subjects
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder


def tokens_sent(folder: Folder, columns: list[str], *, searches: bool) -> int:
    def row(prompt: str) -> dict[str, Any]:
        if searches and prompt.count("<results>") == 1:
            return {"search": [f"{column} table summary" for column in columns]}
        return {"cells": dict.fromkeys(columns)}

    graph = create_table_graph(ScriptedModel(row=row), sources=[folder], settings={"context_tokens": 400_000})
    return graph.invoke({"ask": "The facts of each file", "columns": columns})["usage"]["input_tokens"]


if __name__ == "__main__":
    documents = Folder(sys.argv[1])
    sent = [tokens_sent(documents, sys.argv[2:], searches=searches) for searches in (False, True)]
    files = file_subjects([documents])
    whole = sum(file.get("tokens", 0) for file in files)
    print(f"{len(files)} files, {whole:,} tokens: {sent[0] / whole:.1%} sent, {sent[1] / whole:.1%} with more searches")
