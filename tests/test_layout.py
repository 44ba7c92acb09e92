"""The shape of the package, and that it survives being installed."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.story import QUESTION

ROOT = Path(__file__).parent.parent
LAYERS = ["cli", "testing", "graphs", "nodes", "tools", "llm", "evidence", "runtime"]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]


def test_imports_point_down_the_layers():
    crossings = {
        (path.parts[0], (node.module or node.names[0].name).split(".")[0])
        for path in SOURCES
        for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == len(path.parts)
    }
    assert ("graphs", "nodes") in crossings
    assert [(upper, lower) for upper, lower in crossings if LAYERS.index(lower) < LAYERS.index(upper)] == []


def test_every_folder_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(["fanfold", *path.parent.parts]) for path in SOURCES}


@pytest.mark.services
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_beside_a_users_own_tools_and_nodes(route, provider, tmp_path):
    def run(*command, **options):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout

    uv = shutil.which("uv", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    package = f"fanfold @ git+{ROOT.as_uri()}"
    if route == "wheel":
        run("git", "clone", "-q", ROOT, tmp_path / "clone")
        run(uv, "build", "-q", "--wheel", tmp_path / "clone", "-o", tmp_path / "dist")
        package = next((tmp_path / "dist").glob("*.whl"))
    run(uv, "venv", "-q", "-p", sys.executable, tmp_path / "venv")
    run(uv, "pip", "install", "-q", "-p", tmp_path / "venv", "-c", ROOT / "requirements.lock", package, cwd=tmp_path)

    (project := tmp_path / "project").mkdir()
    for name in ("tools", "nodes"):
        (project / f"{name}.py").write_text("MINE = True")
    script = (
        "import tools, nodes; from fanfold.graphs import create_research_graph as create;"
        f"print(tools.MINE and nodes.MINE and create().invoke({{'question': {QUESTION!r}}})['status'])"
    )
    assert run(tmp_path / "venv/bin/python", "-c", script, cwd=project) == "complete\n"
    output = run(tmp_path / "venv/bin/fanfold", "research", QUESTION, "--json", cwd=project)
    assert json.loads(output)["status"] == "complete"
