import pytest

from corpora import write
from model import pipeline
from tests.model.invented import corpus


@pytest.mark.slow
def test_two_processes_write_what_one_does(run, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "_CHUNK_DOCUMENTS", 2)
    write(corpus(30), source := tmp_path / "abstracts.jsonl")
    one, two = (run("predict", source, "--label", "all", "--processes", count).stdout for count in (1, 2))
    assert one == two
    assert one.count("MESH:") > 30
