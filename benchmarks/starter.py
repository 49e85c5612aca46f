"""Build the starter model that ships in the wheel.

    python -m benchmarks.starter --data DIR

DIR holds the publishers' NCBI and BC5CDR files and unlabelled/pubmed.jsonl.gz. Only the train and dev splits and
that file are read; the test splits are opened just to keep their texts out. Needs the `vectors` extra.
The word vectors are kept in .cache/starter-vectors; delete that folder to learn them anew.
"""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

import numpy as np

from corpora import catalogue
from corpora.document import text_hash
from corpora.text.tokens import tokenize
from model import train
from model.card import STARTER
from model.inputs.words import lookup_key
from model.vectors import Vectors, train_vectors

CORPORA = ("ncbi", "bc5cdr")
CACHE = Path(".cache/starter-vectors")
# fastText places a rare word by its spelling, and word2vec by its contexts alone. Together they did best on dev.
KINDS = ({"kind": "fasttext", "window": 2, "epochs": 20}, {"kind": "word2vec", "window": 3, "epochs": 15})
SIZE = 128


def normalise(word):
    return lookup_key(word, "zeros")


def word_vectors(data, corpora):
    documents = [document for corpus in corpora.values() for document in corpus]
    tested = {text_hash(document.text) for document in documents if document.split == "test"}
    with gzip.open(data / "unlabelled/pubmed.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines] + [document.text for document in documents]
    texts = [text for text in texts if text_hash(text) not in tested]
    # A word that one document repeats would have a vector in training, while its like in new text has none.
    spread = Counter(word for text in texts for word in set(map(normalise, tokenize(text).words)))
    words = [word for word, count in spread.items() if count > 1]
    tables = [
        train_vectors(texts, normalise=normalise, learning_rate=0.05, **kind).select(words) for kind in KINDS
    ]
    assert tables[0].keys == tables[1].keys
    centred = [table.matrix - table.matrix.mean(axis=0) for table in tables]
    joined = np.hstack([matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in centred])
    # The main directions, mixed again so that dropout finds no dimension that matters more than the others.
    directions = np.linalg.svd(joined, full_matrices=False).Vh[:SIZE]
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(SIZE, SIZE))).Q
    matrix = (joined @ directions.T @ rotation).astype(np.float32)
    return Vectors(
        "pubmed", "word", tables[0].keys, matrix, origin=" + ".join(table.origin for table in tables)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=STARTER)
    arguments = parser.parse_args()
    corpora = {name: list(catalogue.load(name, folder=arguments.data)) for name in CORPORA}
    if not CACHE.exists():
        word_vectors(arguments.data, corpora).save(CACHE)
    tagger = train(corpora, recipe="starter", vectors=[Vectors.load(CACHE)], device="cpu")
    tagger.save(arguments.out)
    size = sum(path.stat().st_size for path in arguments.out.iterdir())
    print(f"Saved model {tagger.card.id} to {arguments.out}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
