"""Build the starter: its word vectors, its network, its linker with the vocabularies, and its relation model.

    python -m benchmarks.starter.starter --data DIR [--network FOLDER] [--out FOLDER]

DIR holds the publishers' files of the corpora, MeSH and NCBI Gene, and the unlabelled abstracts. The test
splits are opened only to keep their abstracts out. Needs the `vectors` extra. The vectors and the last whole
epoch are kept in .cache/starter, so a run that was stopped goes on; delete that folder to start anew.
With --network, the network of that model folder is kept and only the rest is built.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.linking_data import SIX_LABELS, read_splits, shipped_indexes, starter_linker
from benchmarks.starter.starter_network import train_network
from benchmarks.starter.starter_relations import train_relations
from corpora import catalogue
from model import Recipe, Tagger
from model.card import STARTER, STARTER_VOCABULARIES

CACHE = Path(".cache/starter")


def build(data, network):
    documents, _ = read_splits(data, "test", SIX_LABELS)
    linker = starter_linker(documents, shipped_indexes(data, SIX_LABELS), SIX_LABELS)
    recipe = Recipe.load("starter")
    card = replace(network.card, recipe=recipe.name)
    return (
        network.with_spans(recipe=recipe, card=card).with_linker(linker).with_relations(train_relations(data))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--network", type=Path)
    parser.add_argument("--out", type=Path, default=STARTER)
    arguments = parser.parse_args()
    data, out = arguments.data, arguments.out
    if arguments.network:
        network = Tagger.load(arguments.network, device="cpu")
    else:
        network = train_network(data, catalogue.held_out_splits(data), Recipe.load("starter"), CACHE)
    starter = build(data, network)
    shared = STARTER_VOCABULARIES if out.resolve() == STARTER.resolve() else None
    starter.save(out, shared=shared)
    for path in shared.iterdir() if shared else ():
        if path.stem not in starter.card.vocabulary_hashes:
            path.unlink()
    size = sum(path.stat().st_size for path in out.iterdir())
    print(f"Saved model {starter.card.id} to {out}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
