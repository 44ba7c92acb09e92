"""Leases to make tables of, and a model that reads them."""

import re

from fanfold.graphs import create_table_graph
from fanfold.testing import ScriptedModel
from fanfold.tools import Folder

ASK = "The terms of each lease"
LEASES = {
    "harbour.md": "Tenant: Birch Ltd\n\nRent: $1,200\n\nSigned: 4 March 2021\n",
    "old/mill.txt": "Tenant: Cedar GmbH\n\nRent: $950\n",
}


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def tag(name, prompt):
    return re.search(rf"<{name}>\s*(.*?)\s*</{name}>", prompt, re.DOTALL)[1]


def columns_in(prompt):
    return [re.split(r" \(|:", line)[0] for line in tag("columns", prompt).splitlines()]


def cell(prompt, value, words):
    """The value, from the passage that has these words."""
    return {"value": value, "from": re.findall(r"^\[(P\d+)\]", prompt[: prompt.rindex(words)], re.MULTILINE)[-1:]}


def read_labels(prompt):
    """Fills each column from the line that starts with its name."""
    passages = prompt.partition("<results>")[2]
    lines = {name: re.search(rf"\b{name}: (.+)", passages, re.IGNORECASE) for name in columns_in(prompt)}
    return {"cells": {name: line and cell(prompt, line[1], line[0]) for name, line in lines.items()}}


def approve(prompt):
    return {"supported": re.findall(r"^(\d+)\. ", tag("report", prompt), re.MULTILINE)}


def reply(prompt):
    """For the loopback provider. None if the prompt is not a table's."""
    if "<row>" in prompt:
        return read_labels(prompt)
    return approve(prompt) if "Check the citations of the cells" in prompt else None


def model(**script):
    return ScriptedModel(**{"row": read_labels, "citation": approve, **script})


def graph(scripted, folder, **options):
    return create_table_graph(scripted, sources=[Folder(folder)], **options)


def values(output):
    return {row["row"]: [cell["value"] for cell in row["cells"].values()] for row in output["rows"]}


def verdicts(output):
    return {row["row"]: [cell["verdict"] for cell in row["cells"].values()] for row in output["rows"]}
