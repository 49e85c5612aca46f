"""The starter's word vectors, learned from text alone."""

from collections import Counter

import numpy as np

from corpora import read
from corpora.text.tokens import tokenize
from model.inputs.words import lookup_key
from model.vectors import Vectors, train_vectors

# fastText places a rare word by its spelling, and word2vec by its contexts alone. Together they did best on dev.
WINDOWS = {"fasttext": 2, "word2vec": 3}
EPOCHS = {"fasttext": 8, "word2vec": 7}
SIZE = 128
UNLABELLED = ("unlabelled/*.jsonl.gz", "chemdisgene/*abstracts.txt.gz", "screening/*.jsonl.gz")


def _normalise(word):
    return lookup_key(word, "zeros")


def unlabelled_texts(data, patterns=UNLABELLED):
    paths = sorted(path for pattern in patterns for path in data.glob(pattern))
    return [document.text for path in paths for document in read([path])]


def word_vectors(texts):
    # A word that one document repeats would have a vector in training, while its like in new text has none.
    spread = Counter(word for text in texts for word in set(map(_normalise, tokenize(text).words)))
    words = [word for word, count in spread.items() if count > 1]
    tables = [
        train_vectors(
            texts, normalise=_normalise, learning_rate=0.05, kind=kind, window=window, epochs=EPOCHS[kind]
        ).select(words)
        for kind, window in WINDOWS.items()
    ]
    assert tables[0].keys == tables[1].keys
    centred = [table.matrix - table.matrix.mean(axis=0) for table in tables]
    joined = np.hstack([matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in centred])
    # The main directions, mixed again so that dropout finds no dimension that matters more than the others.
    directions = np.linalg.svd(joined, full_matrices=False).Vh[:SIZE]
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(SIZE, SIZE))).Q
    matrix = (joined @ directions.T @ rotation).astype(np.float32)
    return Vectors("pubmed", "word", tables[0].keys, matrix, origin=" + ".join(t.origin for t in tables))
