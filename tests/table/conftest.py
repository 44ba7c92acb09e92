import pytest

from tests.table import sheets


@pytest.fixture
def leases(tmp_path):
    return sheets.write(tmp_path / "leases", sheets.LEASES)
