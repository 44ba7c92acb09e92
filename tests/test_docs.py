"""The manual's examples run, its links lead somewhere, and it names every setting."""

import ast
import asyncio
import inspect
import json
import re
import shutil
import sys
import types
from pathlib import Path

import pytest

from fanfold.runtime.settings import Operator
from fanfold.runtime.settings.research import ResearchSettings
from tests.chat import story as chat_story
from tests.support import story
from tests.table import sheets

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def reply(prompt):
    return (
        json.dumps(sheets.read_labels(prompt)) if "<row>" in prompt else chat_story.reply(prompt) or story.reply(prompt)
    )


def examples(name):
    return re.findall(r"^```python\n(.*?)^```", text_of(name), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [name for name in PAGES if examples(name)])
def test_examples_run(name, provider, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs", tmp_path / "work/docs")
    monkeypatch.chdir(tmp_path / "work")
    provider.chat = lambda request: reply(request.prompt)
    page = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, page.__name__, page)
    with asyncio.Runner() as runner:
        for example in examples(name):
            result = eval(compile(example, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), vars(page))
            if inspect.iscoroutine(result):
                runner.run(result)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text_of(name), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


def test_every_setting_is_in_the_manual():
    names = [name for name in ResearchSettings.model_fields if not name.endswith(("_model", "_effort"))]
    names += [f"FANFOLD_{name.upper()}" for name in Operator.model_fields]
    assert [name for name in names if f"`{name}`" not in text_of("settings.md")] == []
