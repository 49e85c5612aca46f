import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from corpora.errors import UserError
from model.vectors import Vectors


@pytest.fixture
def vectors():
    matrix = np.arange(10, dtype=np.float32).reshape(5, 2)
    return Vectors("tiny", "word", ("the", "Gout", "of", "gout", "niño"), matrix, origin="made up")


def test_saved_vectors_come_back_mapped_from_a_safetensors_file(vectors, tmp_path):
    vectors.save(tmp_path)
    loaded = Vectors.load(tmp_path)
    assert (loaded.name, loaded.kind, loaded.keys, loaded.origin) == ("tiny", "word", vectors.keys, "made up")
    assert isinstance(loaded.matrix, np.memmap)
    assert loaded.matrix.tolist() == vectors.matrix.tolist()
    assert load_file(tmp_path / "vectors.safetensors")["matrix"].tolist() == vectors.matrix.tolist()


def test_vectors_can_be_saved_over_their_own_file(vectors, tmp_path):
    vectors.save(tmp_path)
    Vectors.load(tmp_path).save(tmp_path)
    assert Vectors.load(tmp_path).matrix.tolist() == vectors.matrix.tolist()


def test_selection_keeps_needed_and_frequent_keys_by_their_commonest_spelling(vectors):
    chosen = vectors.select({"gout", "niño", "absent"}, frequent=1, normalise=str.lower)
    assert chosen.keys == ("the", "gout", "niño")
    assert chosen.matrix.tolist() == [[0, 1], [2, 3], [8, 9]]


def test_truncated_matrix_is_reported(vectors, tmp_path):
    vectors.save(tmp_path)
    path = tmp_path / "vectors.safetensors"
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(UserError, match="damaged"):
        Vectors.load(tmp_path)


def test_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "vectors.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="Upgrade"):
        Vectors.load(tmp_path)
