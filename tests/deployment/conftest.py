from pathlib import Path

import pytest

from tests.processes import Installation


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.e2e)


@pytest.fixture
def curaloop(tmp_path):
    return Installation(tmp_path / "home")
