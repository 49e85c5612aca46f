"""Try a setting of the starter's network: train it without some dev abstracts, and score it on those.

    python -m benchmarks.starter.starter_dev --data DIR [--set KEY=VALUE]... [--seed N] [--out FOLDER]

The word vectors are learned without the dev abstracts too. They and the last whole epoch are kept in
.cache/starter-dev, so a run that was stopped goes on.
"""

import argparse
from pathlib import Path

from benchmarks.accuracy.starter_spans import measure, print_table
from benchmarks.starter.starter_network import CORPORA, read_corpora, train_network
from corpora import catalogue
from corpora.catalogue.held_out import HeldOut
from corpora.document import text_hash
from model import Recipe

CACHE = Path(".cache/starter-dev")
# The split of each corpus that they come from, and how many. NLM-Gene has no dev split.
SCORED = {"biored": ("dev", 100), "ncbi": ("dev", 100), "bc5cdr": ("dev", 200), "nlm-gene": ("train", 80)}


def dev_splits(data):
    """The abstracts to score by corpus, and all that training must leave out."""
    tested = catalogue.held_out_splits(data)
    corpora = read_corpora(data, tested)
    splits = {
        name: sorted((d for d in corpora[name] if d.split == split), key=lambda d: text_hash(d.text))[:most]
        for name, (split, most) in SCORED.items()
    }
    tests = [d for name in CORPORA for d in catalogue.load(name, folder=data, split="test")]
    return splits, HeldOut([*tests, *(d for split in splits.values() for d in split)], hashes=tested.hashes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="also save the model there")
    arguments = parser.parse_args()
    recipe = Recipe.load("starter", overrides=dict(pair.split("=") for pair in arguments.set))
    splits, unseen = dev_splits(arguments.data)
    tagger = train_network(arguments.data, unseen, recipe, CACHE, seed=arguments.seed)
    if arguments.out:
        tagger.save(arguments.out)
    print_table({name: measure(tagger, gold) for name, gold in splits.items()})


if __name__ == "__main__":
    main()
