"""Two instances of Aegra on PostgreSQL and Redis."""

import os
import subprocess

import pytest

from deploy.cluster import install_aegra
from deploy.crash_drill import RUNS, drill
from tests.server.serving import OPERATOR, write_config
from tests.support.dev_server import ROOT, free_port

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("servers")]


def test_fifty_runs_finish_once_when_an_instance_is_killed(tmp_path):
    outcome = drill(tmp_path)
    assert (outcome.finished_once, outcome.with_each_finding_once, outcome.redone) == (RUNS, RUNS, {})
    # An instance runs at most 30 at once, so the dead one held the other 20 or more.
    assert outcome.taken_over >= 20


@pytest.mark.parametrize(
    ("config", "environment"), [({"auth": {"path": "fanfold.runtime.oath:auth"}}, {}), ({}, OPERATOR)]
)
def test_aegra_does_not_start_without_the_authentication_that_was_asked_for(config, environment, tmp_path):
    write_config(tmp_path, config)
    command = [install_aegra(), "--app-dir", ROOT, "--factory", "deploy.aegra_app:create_app"]
    done = subprocess.run(
        [*command, "--port", str(free_port())],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "DATABASE_URL": f"postgresql:///none?host={tmp_path}", **environment},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, "Authentication did not load" in done.stderr) == (1, True)
