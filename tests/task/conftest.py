import pytest

from tests.faults.scenes import run_command


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    return tmp_path / "files"


@pytest.fixture
def fanfold(capsys):
    return lambda *arguments: run_command(capsys, *arguments)
