"""Give the starter's network its linker and vocabularies.

    python -m benchmarks.starter --data DIR [--network FOLDER]

DIR holds the publishers' files of NCBI, BC5CDR, BioRED and MeSH, and for a network with genes, species, variants or
cell lines those of their corpora and of NCBI Gene. The test splits are opened only to keep their abstracts out.
FOLDER is a network from `benchmarks.starter_network`; without it the starter keeps its own.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.linking_data import SIX_LABELS, read_splits, shipped_indexes, starter_linker
from model import Tagger
from model.card import CARD_FILE, STARTER, Card


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--network", type=Path)
    parser.add_argument("--out", type=Path, default=STARTER)
    arguments = parser.parse_args()
    source, out = arguments.network or STARTER, arguments.out
    network = Tagger.load(source, device="cpu")
    labels = tuple(label for label in SIX_LABELS if label in network.labels)
    documents, _ = read_splits(arguments.data, "test", labels)
    linker = starter_linker(documents, shipped_indexes(arguments.data, labels), labels)
    kept = {path.name: path.read_bytes() for path in source.glob("branch-*")}
    Tagger(replace(network.recipe, linking=True), network.card, network.branches, linker).save(out)
    # Saving writes the network in today's form. Its files stay as they were, so that git holds them once.
    card = Card.read(out)
    (out / CARD_FILE).unlink()
    for name, content in kept.items():
        (out / name).write_bytes(content)
    card.write(out)
    size = sum(path.stat().st_size for path in out.iterdir())
    print(f"Saved model {card.id} to {out}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
