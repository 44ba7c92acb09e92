import pytest

from tests.support.postgres import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.services)])
def database(request, monkeypatch):
    """An empty store of each kind, with the environment pointing at it."""
    if request.param == "postgres":
        monkeypatch.setenv("FANFOLD_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return request.param
