import os
import shutil

import pytest

from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions import models
from backend.settings import Settings
from backend.store import Store
from backend.web import create_app
from model.card import STARTER
from tests.backend.requests import FakeProject


@pytest.fixture(autouse=True)
def _no_outer_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith("CURALOOP_") and not name.startswith("CURALOOP_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    """Copying an empty database is far quicker than migrating one for each test."""
    home = tmp_path_factory.mktemp("migrated") / "home"
    with Store(Settings(home=home, database_url=None)):
        return home


@pytest.fixture
def store(tmp_path, database_url, migrated_home):
    if database_url is None and not (tmp_path / "home").exists():
        shutil.copytree(migrated_home, tmp_path / "home")
    with Store(Settings(home=tmp_path / "home", database_url=database_url)) as opened:
        yield opened


@pytest.fixture(scope="session")
def starter():
    from model import Tagger

    return Tagger.starter()


@pytest.fixture
def suggester(store, request, monkeypatch):
    """The starter is loaded once for the whole run, and only if a test needs it."""
    load = models._load
    monkeypatch.setattr(
        models,
        "_load",
        lambda store, folder: (
            request.getfixturevalue("starter") if folder == STARTER else load(store, folder)
        ),
    )
    return SuggestionService(store)


@pytest.fixture
def client(store, suggester):
    return create_app(store, suggester=suggester).test_client()


@pytest.fixture
def project(client, store):
    return FakeProject(client, store)
