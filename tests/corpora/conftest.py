import pytest

from corpora import read


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def load(tmp_path, warnings):
    """Read content from a file whose name, by default, says nothing of its format."""

    def load(content, name="input.dat", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read(path, warn=warnings.append, **options))

    return load
