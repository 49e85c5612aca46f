"""Train the starter's network for six labels: its word vectors, its dictionaries and the BiLSTM-CRF.

    python -m benchmarks.starter_network --data DIR --out FOLDER

DIR holds the publishers' files of the corpora, MeSH and NCBI Gene, and unlabelled/pubmed.jsonl.gz. The test
splits are opened only to keep their abstracts out. Needs the `vectors` extra. The vectors and the last whole
epoch are kept in .cache/starter, so a run that was stopped goes on; delete that folder to start anew.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from corpora import catalogue
from corpora.document import text_hash
from corpora.progress import silent
from corpora.text.tokens import tokenize
from corpora.vocabularies.dictionary import Dictionary
from model import Recipe, train
from model.inputs.words import lookup_key
from model.vectors import Vectors, train_vectors

CORPORA = ("biored", "ncbi", "bc5cdr", "nlm-gene", "gnormplus", "tmvar", "species-800", "bioid")
CACHE = Path(".cache/starter")
# These two teach one easy label each, and would take a third of every epoch.
MOST_DOCUMENTS = {"species-800": 350, "bioid": 1200}
# BioRED marks these as species and Species-800 does not.
PEOPLE = re.compile(r"\b(?:patients?|(?:wo)?m[ae]n)\b", re.IGNORECASE)
PROTEINS, ANTIBODIES = ("D08.811", "D12.776"), "D12.776.124.486.485.114.224"
# fastText places a rare word by its spelling, and word2vec by its contexts alone. Together they did best on dev.
KINDS = ({"kind": "fasttext", "window": 2, "epochs": 15}, {"kind": "word2vec", "window": 3, "epochs": 12})
SIZE = 128


def read_corpora(data):
    """Every corpus, less each abstract that is in the test split of any of them, and those abstracts."""
    tested = catalogue.held_out_splits(data, ("test",))
    corpora = {name: [d for d in catalogue.load(name, folder=data) if d not in tested] for name in CORPORA}
    return corpora, tested


def training_documents(corpora):
    """Where corpora disagree, the starter follows BioRED, which alone marks all six labels."""
    in_biored = {text_hash(document.text) for document in corpora["biored"]}
    chosen = {"biored": corpora["biored"]}
    for name in CORPORA[1:]:
        documents = [d for d in corpora[name] if text_hash(d.text) not in in_biored and _agrees(name, d)]
        chosen[name] = sorted(documents, key=lambda d: text_hash(d.text))[: MOST_DOCUMENTS.get(name)]
    return chosen


def _agrees(name, document):
    if name == "species-800":
        return not PEOPLE.search(document.text)
    if name == "bioid":
        # It also marks kinds of cell, such as "fibroblasts", and most of its captions name none.
        mentions = [document.text[span.start : span.end] for span in document.spans]
        return mentions and not any(map(str.islower, mentions))
    return True


def network_dictionaries(mesh, genes):
    """The corpora mark a protein as a gene, but a monoclonal antibody as a chemical."""
    by_label = {dictionary.label: dictionary for dictionary in mesh}
    chemicals, proteins = [], []
    for concept in by_label["Chemical"].concepts:
        is_protein = any(number.startswith(PROTEINS) for number in concept.tree_numbers)
        is_antibody = any(number.startswith(ANTIBODIES) for number in concept.tree_numbers)
        if is_antibody or not is_protein:
            chemicals.append(concept)
        elif concept.id.startswith("MESH:D"):
            proteins.append(concept)
    return [
        by_label["Disease"],
        by_label["Species"],
        replace(by_label["Chemical"], concepts=tuple(chemicals)),
        Dictionary("mesh-proteins", "Gene", tuple(proteins)),
        *(replace(d, concepts=tuple(c for c in d.concepts if c.kind == "protein-coding")) for d in genes),
    ]


def _normalise(word):
    return lookup_key(word, "zeros")


def vector_texts(data, corpora, tested):
    with gzip.open(data / "unlabelled/pubmed.jsonl.gz", "rt", encoding="utf-8") as lines:
        unlabelled = [text for line in lines if (text := json.loads(line)["text"]) not in tested]
    texts = {text_hash(text): text for text in (*unlabelled, *(d.text for c in corpora.values() for d in c))}
    return [texts[key] for key in sorted(texts)]


def word_vectors(texts):
    # A word that one document repeats would have a vector in training, while its like in new text has none.
    spread = Counter(word for text in texts for word in set(map(_normalise, tokenize(text).words)))
    words = [word for word, count in spread.items() if count > 1]
    tables = [
        train_vectors(texts, normalise=_normalise, learning_rate=0.05, **kind).select(words) for kind in KINDS
    ]
    assert tables[0].keys == tables[1].keys
    centred = [table.matrix - table.matrix.mean(axis=0) for table in tables]
    joined = np.hstack([matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in centred])
    # The main directions, mixed again so that dropout finds no dimension that matters more than the others.
    directions = np.linalg.svd(joined, full_matrices=False).Vh[:SIZE]
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(SIZE, SIZE))).Q
    matrix = (joined @ directions.T @ rotation).astype(np.float32)
    return Vectors("pubmed", "word", tables[0].keys, matrix, origin=" + ".join(t.origin for t in tables))


def train_network(data, *, cache=CACHE, progress=silent):
    """The starter without a linker."""
    corpora, tested = read_corpora(data)
    if not (cache / "vectors").exists():
        word_vectors(vector_texts(data, corpora, tested)).save(cache / "vectors")
    dictionaries = network_dictionaries(
        catalogue.load_dictionaries("mesh", folder=data),
        catalogue.load_dictionaries("ncbi-gene", folder=data, organisms=("human", "mouse")),
    )
    return train(
        training_documents(corpora),
        recipe=replace(Recipe.load("starter"), linking=False),
        dictionaries=dictionaries,
        vectors=[Vectors.load(cache / "vectors")],
        exclude=tested.hashes,
        device="cpu",
        progress=progress,
        checkpoint=cache / "checkpoint",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    tagger = train_network(arguments.data)
    tagger.save(arguments.out)
    size = sum(path.stat().st_size for path in arguments.out.iterdir())
    print(f"Saved model {tagger.card.id} to {arguments.out}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
