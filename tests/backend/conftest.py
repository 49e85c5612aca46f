import pytest

from backend.settings import Settings
from backend.store import Store


@pytest.fixture
def store(tmp_path):
    with Store(Settings(home=tmp_path / "home")) as opened:
        yield opened
