"""Build the table of short forms' senses, from the abstracts that define them.

    python -m benchmarks.starter.short_forms --data DIR

The weights are fitted on every tenth abstract, with its definitions hidden and a table of the others. No abstract
of a dev or test split is read. The senses' labels are the starter network's.
"""

import argparse
import gzip
import json
import math
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from corpora import Document, catalogue
from corpora.text.term_keys import name_words
from model import Tagger
from model.card import STARTER
from model.rules.abbreviations import find_abbreviations
from model.rules.senses import FILE, JUDGED, SHORT_FORM, Sense, SenseTable, signals, stems_of
from model.spans.finder import SpanFinder
from model.vocabularies import shipped_vocabularies

COMPANY = 30  # Stems of each sense.
MOST_TEXTS = 80  # That a sense's company is taken from, besides those that define it.
LEAST_DOCUMENTS = 2
EXAMPLES = 3  # The definitions that are tagged for a sense's label.
BEFORE, AFTER = 60, 40  # Characters around each.


def read_texts(data):
    texts = []
    for path in (*sorted(data.glob("unlabelled/*.jsonl.gz")), *sorted(data.glob("screening/*.jsonl.gz"))):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    for path in sorted(data.glob("chemdisgene/*abstracts.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += map(" ".join, re.findall(r"\|t\|(.*)\n\d+\|a\|(.*)", lines.read()))
    for name in ("ncbi", "bc5cdr", "biored", "nlm-gene"):
        texts += [document.text for document in catalogue.load(name, folder=data, split="train")]
    unseen = catalogue.held_out_splits(data, ("dev", "test"))
    return [text for text in dict.fromkeys(texts) if Document(text) not in unseen]


def sense_key(long_form):
    return "".join(word[:5] for word in name_words(long_form))


def definitions(texts):
    """Each text, its stems and the short forms that it defines."""
    for text in texts:
        defined = {each.short: each for each in find_abbreviations(text) if SHORT_FORM.fullmatch(each.short)}
        yield text, stems_of(text), list(defined.values())


def gather(read):
    """For each short form and sense that enough texts have: the sense with no label yet, and its definitions."""
    having, uses = defaultdict(list), defaultdict(list)
    for text, stems, defined in read:
        for stem in stems:
            having[stem].append((text, stems))
        for each in defined:
            uses[each.short, sense_key(text[each.long_start : each.long_end])].append((text, stems, each))
    for (short, _), own in sorted(uses.items(), key=lambda item: item[0]):
        if len(own) >= LEAST_DOCUMENTS:
            long_form = Counter(text[e.long_start : e.long_end] for text, _, e in own).most_common(1)[0][0]
            # A text that only spells the long form out shows its company too.
            words = stems_of(long_form)
            near = min((having[stem] for stem in sorted(words)), key=len, default=())
            spelling = (stems for text, stems in near if words <= stems and long_form in text)
            texts = {*(stems for _, stems, _ in own), *islice(spelling, MOST_TEXTS)}
            met, chance = Counter(chain(*texts)), len(texts) / len(read)
            worth = {stem: n * math.log(n / chance / len(having[stem])) for stem, n in met.items() if n > 1}
            company = sorted(worth, key=lambda stem: (-worth[stem], stem))[:COMPANY]
            yield short, Sense(long_form, "", len(own), " ".join(company)), own


def fit(senses, held_out):
    """By gradient ascent on the likelihood of the hidden sense, or of none where the table lacks it."""
    table, rows, right, owners = SenseTable(senses, ()), [], [], []
    for text, _, defined in held_out:
        for each in defined:
            long_form = text[each.long_start : each.long_end]
            stems, own = stems_of(text.replace(long_form, " ", 1)), table.senses(each.short)
            rows += [signals(sense, stems) for sense in own]
            right += [sense_key(sense.long_form) == sense_key(long_form) for sense in own]
            owners += [len(rows)] * len(own)
    rows, right, weights = np.array(rows), np.array(right), np.zeros(len(rows[0]))
    owners = np.unique(owners, return_inverse=True)[1]
    for _ in range(3000):
        odds = np.exp(rows @ weights)
        shares = odds / (1 + np.bincount(owners, odds))[owners]
        weights += (right - shares) @ rows / owners.max()
    for least in (0.5, 0.8):
        guessed = right[shares >= least]
        print(f"From {least}: {len(guessed)} of {owners.max() + 1} guessed, {guessed.mean():.1%} right")
    return weights.round(3).tolist()


def labelled(gathered):
    """Each sense with the label that its long forms mostly end in, when they are tagged without the short form."""
    spans = SpanFinder.load(STARTER, device="cpu")
    # Under another name, the network is not corrected by the table that is being replaced.
    tagger, examples = Tagger(replace(spans, recipe=replace(spans.recipe, name="plain"))), []
    for number, (_, _, uses) in enumerate(gathered):
        for text, _, each in uses[:EXAMPLES]:
            opening = text[max(0, each.long_start - BEFORE) : each.long_end]
            examples.append(
                (number, len(opening), opening + text[max(each.end, each.long_end) + 1 :][:AFTER])
            )
    votes = defaultdict(Counter)
    for (number, end, _), found in zip(
        examples, tagger.predict(Document(e[2]) for e in examples), strict=True
    ):
        votes[number][
            next((span.label for span in found.document.spans if span.start < end <= span.end), "")
        ] += 1
    for number, (short, sense, _) in enumerate(gathered):
        yield short, sense._replace(label=max((count, label) for label, count in votes[number].items())[1])


def possible_labels(short, long_form):
    """Those that list the long form, or the short one for a concept with like names or as a gene's own symbol."""
    words = set(name_words(long_form))
    for label in JUDGED:
        vocabulary = shipped_vocabularies()[label][0]
        rows = (*vocabulary.index.exact(short), *vocabulary.index.spaced_otherwise(short))
        names = [vocabulary.names(vocabulary.owner(row)[0]) for row in rows]
        if vocabulary.index.exact(long_form) or any(
            (label == "Gene" and own[0] == short)
            or 2 * len(words.intersection(name_words(" ".join(own)))) >= len(words)
            for own in names
        ):
            yield label


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    read = list(definitions(read_texts(parser.parse_args().data)))
    known, senses = defaultdict(list), defaultdict(list)
    for short, sense, _ in gather([each for number, each in enumerate(read) if number % 10]):
        known[short].append(sense)
    weights = fit(known, read[::10])
    for short, sense in labelled(list(gather(read))):
        senses[short].append(sense._replace(possible=list(possible_labels(short, sense.long_form))))
    FILE.write_bytes(gzip.compress(json.dumps({"senses": senses, "weights": weights}).encode(), mtime=0))
    print(f"{sum(map(len, senses.values()))} senses of {len(senses)} short forms, with the weights {weights}")


if __name__ == "__main__":
    main()
