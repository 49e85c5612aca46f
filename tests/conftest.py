import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.services", "tests.shortcuts"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "real_data" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("CURALOOP_TEST_DATA")
    if not folder:
        pytest.skip("set CURALOOP_TEST_DATA to the folder of the publishers' files")
    return Path(folder)
