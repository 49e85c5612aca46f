"""The audit: corrupt 5% of a gold corpus's spans, and count how many of the first 100 findings are those.

python -m benchmarks.accuracy.audit --data DIR [--split test] [--model DIR]   prints the tables

The model reads only documents that it did not train on, so a dev split needs another than the starter.
"""

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

from backend.reports.audit import find_mistakes
from corpora import catalogue
from corpora.document import text_hash
from corpora.text.tokens import tokenize
from model import Tagger

SHARE, FIRST, SEEDS = 0.05, 100, range(5)


def dropped(span, document, corpus, chance):
    return []


def relabelled(span, document, corpus, chance):
    others = [label for label in document.labels if label != span.label]
    return [replace(span, label=chance.choice(others))] if others else None


def moved(span, document, corpus, chance):
    """One word more or less, at either end."""
    tokens = tokenize(document.text)
    first, stop = tokens.covering(span.start, span.end)
    words = [n for n in range(len(tokens)) if tokens.words[n].isalnum()]
    starts = [n for n in words if n < first][-1:] + [n for n in words if first < n < stop][:1]
    lasts = [n for n in words if first <= n < stop - 1][-1:] + [n for n in words if n >= stop][:1]
    places = [(tokens.starts[n], span.end) for n in starts] + [(span.start, tokens.ends[n]) for n in lasts]
    start, end = chance.choice(places)
    return [replace(span, start=start, end=end)]


def relinked(span, document, corpus, chance):
    others = [
        s.concepts for d in corpus for s in d.spans if s.label == span.label and s.concepts != span.concepts
    ]
    return [replace(span, concepts=chance.choice([concepts for concepts in others if concepts]))]


def invented(span, document, corpus, chance):
    """The span stays, and another is drawn on an unmarked word."""
    tokens = tokenize(document.text)
    words = [
        replace(span, start=a, end=b) for a, b in zip(tokens.starts, tokens.ends, strict=True) if b - a > 3
    ]
    return [span, chance.choice([word for word in words if not any(map(word.overlaps, document.spans))])]


def slipped(span, document, corpus, chance):
    """One character more or less, as from a slip of the mouse."""
    ends = [end for end in (span.end - 1, span.end + 1) if span.start < end <= len(document.text)]
    return [replace(span, end=chance.choice(ends))]


ALL = (dropped, relabelled, moved, relinked, invented, slipped)


def corrupt(corpus, kinds, seed):
    """The corrupted documents, and for each the stretches that were spoiled, with how."""
    chance = random.Random(seed)
    places = [(number, index) for number, d in enumerate(corpus) for index in range(len(d.spans))]
    spans = [[[span] for span in document.spans] for document in corpus]
    spoiled = defaultdict(list)
    for number, index in chance.sample(places, round(SHARE * len(places))):
        span, made = corpus[number].spans[index], None
        while made is None:
            kind = chance.choice(kinds)
            made = kind(span, corpus[number], corpus, chance)
        spans[number][index] = made
        spoiled[number].append((made[-1] if made else span, kind.__name__))
    documents = {
        n: replace(d, spans=tuple(s for some in spans[n] for s in some)) for n, d in enumerate(corpus)
    }
    return documents, spoiled


def hits(findings, spoiled):
    """The kind of each corruption that these findings overlap. One that is found twice counts once."""
    found = {}
    for finding in findings:
        for span, kind in spoiled[finding.task_id]:
            if span.overlaps(finding) and (finding.task_id, span) not in found:
                found[finding.task_id, span] = kind
                break
    return list(found.values())


def measure(corpus, predicted, kinds):
    """For each seed, the hits among the first findings; and by kind, the share found within as many as were made."""
    first, made, found = [], Counter(), Counter()
    for seed in SEEDS:
        documents, spoiled = corrupt(corpus, kinds, seed)
        findings = find_mistakes(documents, predicted, term_labels=corpus[0].labels)
        every = [kind for some in spoiled.values() for _, kind in some]
        first.append(len(hits(findings[:FIRST], spoiled)))
        made.update(every)
        found.update(hits(findings[: len(every)], spoiled))
    return first, {kind: found[kind] / made[kind] for kind in made}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    tagger = Tagger.load(options.model) if options.model else Tagger.starter()
    print("| Corpus | Corrupted | Corruptions | Without a model | With a model |\n|---|---|---|---|---|")
    recall = {}
    for name in ("bc5cdr", "ncbi"):
        corpus = list(catalogue.load(name, folder=options.data, split=options.split))
        unseen = {n: d for n, d in enumerate(corpus) if text_hash(d.text) not in tagger.card.trained_on}
        labels = corpus[0].labels
        readings = zip(unseen, tagger.predict(unseen.values(), labels=labels), strict=True)
        predicted = {number: replace(found.document, labels=labels) for number, found in readings}
        spans = sum(len(document.spans) for document in corpus)
        for title, kinds in (("all kinds", ALL), ("without slips", ALL[:-1])):
            cells = []
            for opinions in ({}, predicted):
                first, shares = measure(corpus, opinions, kinds)
                cells.append(f"{mean(first):.0f} ({min(first)} to {max(first)})")
            recall.setdefault(name, shares)
            print(
                f"| {name} | {round(SHARE * spans)} of {spans:,} | {title} | {' | '.join(cells)} |",
                flush=True,
            )
    names = [kind.__name__ for kind in ALL]
    print(f"\n| Corpus | {' | '.join(names)} |\n|---{'|---' * len(names)}|")
    for name, shares in recall.items():
        print(
            f"| {name} | {' | '.join(f'{shares[kind]:.0%}' if kind in shares else '-' for kind in names)} |"
        )


if __name__ == "__main__":
    main()
