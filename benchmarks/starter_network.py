"""Train the network of the starter that ships, and hand it to `benchmarks.starter` for its linker.

    python -m benchmarks.starter_network --data DIR [--out FOLDER]

DIR holds what `benchmarks.starter` needs, and unlabelled/pubmed.jsonl.gz. The test splits of NCBI and BC5CDR are
opened only to keep their texts out. Needs the `vectors` extra. The word vectors are kept in .cache/starter-vectors;
delete that folder to learn them anew.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from corpora import catalogue
from corpora.document import text_hash
from corpora.text.tokens import tokenize
from model import Recipe, train
from model.card import STARTER
from model.inputs.words import lookup_key
from model.vectors import Vectors, train_vectors

CORPORA = ("ncbi", "bc5cdr")
CACHE = Path(".cache/starter-vectors")
# fastText places a rare word by its spelling, and word2vec by its contexts alone. Together they did best on dev.
WINDOWS = {"fasttext": 2, "word2vec": 3}
EPOCHS = {"fasttext": 20, "word2vec": 15}
SIZE = 128


def _normalise(word):
    return lookup_key(word, "zeros")


def unlabelled_texts(data):
    with gzip.open(data / "unlabelled/pubmed.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def word_vectors(texts, epochs):
    # A word that one document repeats would have a vector in training, while its like in new text has none.
    spread = Counter(word for text in texts for word in set(map(_normalise, tokenize(text).words)))
    words = [word for word, count in spread.items() if count > 1]
    tables = [
        train_vectors(
            texts, normalise=_normalise, learning_rate=0.05, kind=kind, window=window, epochs=epochs[kind]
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


def train_network(data):
    """The starter without a linker."""
    corpora = {name: list(catalogue.load(name, folder=data)) for name in CORPORA}
    if not CACHE.exists():
        documents = [document for corpus in corpora.values() for document in corpus]
        tested = {text_hash(document.text) for document in documents if document.split == "test"}
        texts = unlabelled_texts(data) + [document.text for document in documents]
        word_vectors([text for text in texts if text_hash(text) not in tested], EPOCHS).save(CACHE)
    recipe = replace(Recipe.load("starter"), linking=False)
    return train(corpora, recipe=recipe, vectors=[Vectors.load(CACHE)], device="cpu")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=STARTER)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as network:
        train_network(arguments.data).save(network)
        options = ["--data", arguments.data, "--network", network, "--out", arguments.out]
        subprocess.run([sys.executable, "-m", "benchmarks.starter", *options], check=True)


if __name__ == "__main__":
    main()
