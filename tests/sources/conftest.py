import json
import sys
from pathlib import Path

import pytest

from tests.sources.site import Site


@pytest.fixture
def site(monkeypatch):
    """A web site on loopback that may be fetched under either of its two names."""
    with Site() as server:
        monkeypatch.setenv("FANFOLD_ALLOW_HOSTS", f"127.0.0.1:{server.port},localhost:{server.port}")
        yield server


@pytest.fixture
def intranet():
    """A web site on loopback that the operator has not allowed."""
    with Site() as server:
        server.page("/", "The vault code is SECRET.")
        yield server


@pytest.fixture
def mcp_config(tmp_path):
    """As a Windows editor saves it."""
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    path = tmp_path / "mcp.json"
    path.write_text(json.dumps({"mcpServers": {"island": {**server, "env": {"DEPARTURE": "noon"}}}}), "utf-8-sig")
    return path
