import os

import pytest

from backend.loop.serving import Suggester
from backend.settings import Settings
from backend.store import Store
from backend.web import create_app
from tests.backend.requests import FakeProject


@pytest.fixture(autouse=True)
def _no_outer_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith("CURALOOP_") and not name.startswith("CURALOOP_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture
def store(tmp_path):
    with Store(Settings(home=tmp_path / "home")) as opened:
        yield opened


@pytest.fixture
def suggester(store):
    return Suggester(store)


@pytest.fixture
def client(store, suggester):
    return create_app(store, suggester=suggester).test_client()


@pytest.fixture
def project(client, store):
    return FakeProject(client, store)
