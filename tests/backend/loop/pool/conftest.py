import pytest

from tests.backend.pools import Pooled
from tests.backend.requests import config_with


@pytest.fixture
def config():
    """No model knows this label, which spares the time of one."""
    return config_with("Marker")


@pytest.fixture
def pool(project, suggester, config):
    project.config = config
    return Pooled(project, suggester, queue=5)
