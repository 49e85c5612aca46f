import random
import sys

import numpy as np
import pytest

from corpora.errors import UserError
from model.vectors import train_vectors

DRUGS, DISEASES = ("aspirin", "heparin", "morphine"), ("asthma", "gout", "epilepsy")


def texts(count):
    choose = random.Random(0).choice
    for _ in range(count):
        yield f"Rats were given {choose(DRUGS)} by mouth. Children with {choose(DISEASES)} improved."


@pytest.mark.parametrize("kind", ["word2vec", "fasttext"])
def test_seed_decides_the_vectors(kind):
    first, again, other = (train_vectors(texts(50), kind=kind, size=8, seed=seed) for seed in (1, 1, 2))
    assert first.keys[0] == "."
    assert "rats" in first.keys
    assert first.matrix.shape == (len(first.keys), 8)
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)


def test_words_in_the_same_contexts_get_similar_vectors():
    vectors = train_vectors(texts(1500), size=16, epochs=20, window=2)
    rows = dict(
        zip(vectors.keys, vectors.matrix / np.linalg.norm(vectors.matrix, axis=1)[:, None], strict=True)
    )
    assert rows["aspirin"] @ rows["heparin"] > rows["aspirin"] @ rows["gout"]


@pytest.mark.slow
def test_sense_vectors_tell_a_noun_from_a_verb():
    vectors = train_vectors(["They study a new study."] * 2, kind="sense", size=4)
    assert vectors.kind == "sense"
    assert {"study|NOUN", "study|VERB"} <= set(vectors.keys)


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "too little text"), ({"size": 0}, "between 1 and"), ({"kind": "glove"}, "Choose from")],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(UserError, match=message):
        train_vectors(["One short text"], **options)


def test_missing_gensim_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(UserError, match=r'needs gensim.*pip install "\.\[vectors\]"'):
        train_vectors(["text"])
