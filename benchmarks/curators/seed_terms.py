"""How many of the phrases that `terms suggest` offers are a label's terms. README.md explains the table.

python -m benchmarks.curators.seed_terms --data DIR          prints the table
python -m benchmarks.curators.seed_terms --data DIR --fit    prints the ranker's weights
"""

import argparse
import gzip
import json
import random
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.machine import hardware
from corpora.text.term_keys import term_key
from model.phrases.finding import phrase_words
from model.phrases.ranking import WEIGHTS, PhraseRanker
from model.phrases.word_vectors import unit, word_vectors

# The signals and their weights were chosen on these labels alone.
TUNED = {"craft": ("Cell", "Process"), "phee": ("Route", "AdverseEffect")}
APART = {"craft": ("CellPart",), "phee": ("Dosage", "Age", "Indication")}
SEEDS, DRAWS, PAGE, PAGES = 3, 10, 20, 5
FITTED_ON = 1200  # Phrases for each draw.


class Corpus:
    def __init__(self, path):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            self.documents = [d for d in map(json.loads, lines) if d["split"] == "train"]
        self.ranker = PhraseRanker([document["text"] for document in self.documents])
        self.keys = [key.casefold() for key in self.ranker.keys]
        self.means = np.array([mean_vector(key.split()) for key in self.keys])

    def mentions(self, label):
        marked = (
            d["text"][s["start"] : s["end"]]
            for d in self.documents
            for s in d["spans"]
            if s["label"] == label
        )
        return [words for words in marked if term_key(words)]

    def by_ranker(self, seeds, rejected):
        return (phrase.key.casefold() for phrase in self.ranker.rank(seeds, rejected))

    def by_vectors(self, seeds, _):
        """The peer: the phrases whose mean vector is nearest to that of the seeds."""
        centre = np.mean([mean_vector(phrase_words(seed)) for seed in seeds], axis=0)
        return (self.keys[row] for row in np.argsort(-self.means @ centre))


def mean_vector(words):
    return unit(word_vectors(words).sum(axis=0))


def folded(words):
    return term_key(words).casefold()


def draw(mentions, count, seed):
    """Different terms, with the common ones likelier, as among a project's first marks."""
    shuffled = random.Random(seed).sample(mentions, len(mentions))
    return list({folded(words): words for words in shuffled[:200]}.values())[:count]


def accepted_by_page(rank, seeds, gold):
    """A simulated lead accepts a phrase if the corpus marks it with the label anywhere, and rejects any other."""
    seeds, rejected, seen, counts = list(seeds), [], set(map(folded, seeds)), []
    for _ in range(PAGES):
        page = list(
            islice((key for key in rank(seeds, rejected) if key not in seen and not seen.add(key)), PAGE)
        )
        seeds += [key for key in page if key in gold]
        rejected += [key for key in page if key not in gold]
        counts.append(sum(key in gold for key in page))
    return counts


def report(corpora):
    print(hardware(), end="\n\n")
    print(
        f"| Label | Terms | Right among the first {PAGE} | By vectors alone | Among {PAGE * PAGES} | By vectors alone |"
    )
    print("|---|---|---|---|---|---|")
    for name, labels in (*TUNED.items(), *APART.items()):
        corpus = corpora[name]
        for label in labels:
            mentions = corpus.mentions(label)
            gold, draws = set(map(folded, mentions)), [draw(mentions, SEEDS, seed) for seed in range(DRAWS)]
            ours, peer = (
                np.mean([accepted_by_page(rank, seeds, gold) for seeds in draws], axis=0)
                for rank in (corpus.by_ranker, corpus.by_vectors)
            )
            figures = " | ".join(f"{figure:.1f}" for figure in (ours[0], peer[0], ours.sum(), peer.sum()))
            print(f"| {label}{' (tuned on)' * (label in TUNED[name])} | {len(gold):,} | {figures} |")


def examples(corpus, label, seed):
    """The likelier phrases for one draw. In a third of the draws, the lead has rejected some."""
    mentions = corpus.mentions(label)
    seeds = draw(mentions, (3, 3, 10, 25)[seed % 4], seed)
    gold, given = set(map(folded, mentions)), set(map(folded, seeds))
    likely = list(islice((key for key in corpus.by_vectors(seeds, ()) if key not in given), FITTED_ON))
    rejected = [key for key in likely[: 2 * PAGE] if key not in gold] if seed >= 8 else []
    signals, kept = corpus.ranker.signals(seeds, rejected), set(likely).difference(rejected)
    rows = [row for row, key in enumerate(corpus.keys) if key in kept]
    inputs = np.column_stack([signals[name][rows] for name in WEIGHTS])
    right = np.array([corpus.keys[row] in gold for row in rows])
    return inputs - inputs.mean(axis=0), right, np.where(right, 60 / max(right.sum(), 10), 1)


def fit(corpora):
    drawn = (
        examples(corpora[name], label, seed) for name in TUNED for label in TUNED[name] for seed in range(12)
    )
    inputs, right, weights = map(np.concatenate, zip(*drawn, strict=True))
    fitted = LogisticRegression(C=0.3, solver="newton-cholesky").fit(inputs, right, sample_weight=weights)
    print(json.dumps({name: round(w, 1) for name, w in zip(WEIGHTS, fitted.coef_[0].tolist(), strict=True)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    corpora = {name: Corpus(arguments.data / f"new-labels/{name}.jsonl.gz") for name in TUNED}
    (fit if arguments.fit else report)(corpora)


if __name__ == "__main__":
    main()
