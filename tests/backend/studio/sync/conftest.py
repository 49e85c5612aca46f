import pytest

from tests.backend.label_studio import FakeStudio


@pytest.fixture
def studio(project):
    return FakeStudio(project)
