"""Build the starter model that ships in the wheel.

    python -m benchmarks.starter --data DIR

DIR holds the publishers' NCBI and BC5CDR files and unlabelled/pubmed.jsonl.gz. Only the train and dev splits and
that file are read; the test splits are opened just to keep their texts out. Needs the `vectors` extra.
"""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

from corpora import catalogue
from corpora.document import text_hash
from corpora.tokens import tokenize
from model import train
from model.card import STARTER
from model.inputs.words import lookup_key
from model.vectors import Vectors, train_vectors

CORPORA = ("ncbi", "bc5cdr")
CACHE = Path(".cache/starter")
VECTORS = {"kind": "fasttext", "size": 100, "window": 5, "epochs": 15, "learning_rate": 0.05, "seed": 0}


def normalise(word):
    return lookup_key(word, "zeros")


def word_vectors(data, corpora):
    """Learned once, and kept in the cache for the next build."""
    folder = CACHE / "-".join(map(str, ["vectors", *VECTORS.values()]))
    if not folder.exists():
        documents = [document for corpus in corpora.values() for document in corpus]
        tested = {text_hash(document.text) for document in documents if document.split == "test"}
        with gzip.open(data / "unlabelled/pubmed.jsonl.gz", "rt", encoding="utf-8") as lines:
            texts = [json.loads(line)["text"] for line in lines] + [document.text for document in documents]
        texts = [text for text in texts if text_hash(text) not in tested]
        vectors = train_vectors(texts, name="pubmed", normalise=normalise, **VECTORS)
        # A word that one document repeats would have a vector in training, while its like in new text has none.
        spread = Counter(word for text in texts for word in set(map(normalise, tokenize(text).words)))
        vectors.select(word for word, documents in spread.items() if documents > 1).save(folder)
    return Vectors.load(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=STARTER)
    arguments = parser.parse_args()
    corpora = {name: list(catalogue.load(name, folder=arguments.data)) for name in CORPORA}
    tagger = train(corpora, recipe="starter", vectors=[word_vectors(arguments.data, corpora)], device="cpu")
    tagger.save(arguments.out)
    size = sum(path.stat().st_size for path in arguments.out.iterdir())
    print(f"Saved model {tagger.card.id} to {arguments.out}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
