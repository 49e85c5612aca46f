import pytest

from backend.studio.setup.templates import template
from tests.backend.label_studio import FakeStudio
from tests.backend.lines import TEXT
from tests.backend.page import Tab
from tests.backend.requests import FakeProject


@pytest.fixture
def config():
    return template("chemical-disease")


@pytest.fixture
def studio(client, store, config):
    return FakeStudio(FakeProject(client, store, config=config))


@pytest.fixture
def open_tab(suggester, studio):
    """Open a new task with this text, or the task with this id."""

    def opened(task=TEXT, user=1):
        return Tab(suggester, studio, studio.add(task) if isinstance(task, str) else task, user)

    return opened
