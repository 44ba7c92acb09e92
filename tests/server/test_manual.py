"""The deployment page's example of the SDK, which needs a server."""

import re

import pytest

from tests.server.serving import ANN, KEYS
from tests.support.dev_server import ROOT
from tests.support.story import FACTS

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]


def test_the_example_prints_a_report_and_progress(dev, capsys):
    [example] = re.findall(r"^```py\n(.*?)^```", (ROOT / "docs/deploy.md").read_text(encoding="utf-8"), re.S | re.M)
    exec(example.replace("http://127.0.0.1:2024", dev.url).replace("api_key=None", f"api_key={KEYS[ANN]!r}"), {})
    printed = capsys.readouterr().out
    assert FACTS["ferry"] in printed
    assert "worker_finished" in printed
