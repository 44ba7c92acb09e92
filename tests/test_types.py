"""What a type checker tells a user of the graphs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import fanfold.graphs

CALLS = {
    "research": ('{"question": "q"}', "report"),
    "task": ('{"messages": [("user", "q")]}', "answer"),
    "table": ('{"ask": "q", "columns": ["a"], "rows": [{"name": "b"}]}', "rows"),
    "chat": ('{"messages": [("user", "q")]}', "response"),
    "verify": ('{"report": "r"}', "score"),
    "citation": ('{"report": "r", "documents": []}', "claims"),
}


def test_every_public_name_can_be_imported():
    assert {"FatalError", "UsageError", "ResearchOutput"} < set(fanfold.graphs.__all__)
    assert all(getattr(fanfold.graphs, name) for name in fanfold.graphs.__all__)


@pytest.mark.services
def test_a_misspelt_key_is_an_error_and_a_right_one_is_not(tmp_path):
    (tmp_path / "fanfold").symlink_to(Path(__file__).parent.parent)
    lines = ["from fanfold import graphs", "async def main() -> None:"]
    for graph, (given, key) in CALLS.items():
        create = f"graphs.create_{graph}_graph()"
        lines += [
            f'    print({create}.invoke({given}, context={{}})["{key}"])',
            f'    print({create}.invoke({given})["reprot"])  # wrong',
            f'    print((await {create}.ainvoke({given}))["reprot"])  # wrong',
            f'    print({create}.invoke({{"qeustion": "q"}}))  # wrong',
        ]
    (tmp_path / "user.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable, "user.py"]
    found = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout)
    faulted = {problem["range"]["start"]["line"] for problem in found["generalDiagnostics"]}
    assert faulted == {number for number, line in enumerate(lines) if line.endswith("# wrong")}
