"""How well a model finds spans: on each corpus, in text as people bring it, and in the edits that are left.

    python -m benchmarks.accuracy.starter_spans --data DIR [--model FOLDER] [--out FILE]

It scores test splits, so use it for reports and never to choose a setting. A model is asked only for the labels
that both it and the corpus have.
"""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path

from backend.loop.edits.spans import compare
from benchmarks.accuracy.accuracy import calibration_error
from benchmarks.machine import hardware
from corpora import catalogue, score
from model import Prediction, Tagger
from model.card import STARTER
from model.spans.training.noise import edited, in_capitals

CORPORA = ("biored", "ncbi", "bc5cdr", "nlm-gene")
WIDTH = 55  # Characters in a journal's column.
LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
SOFT_HYPHENS = 0.05  # The share of long words that hold one.


def from_a_pdf(document):
    """Hard line ends, words hyphenated at them, ligatures and soft hyphens. The gold spans move with their words."""
    draw = random.Random(document.id)
    edits, line = [], 0
    for word in re.finditer(r"\S+", document.text):
        start, end = word.span()
        breaks = [
            at
            for at in range(start + 2, end - 2)
            if document.text[at - 2 : at + 3].isalpha() or document.text[at - 1] == "-"
        ]
        if end - line > WIDTH and (fitting := [at for at in breaks if at - line < WIDTH]):
            line = fitting[-1]
            letter = document.text[line - 1]
            edits.append((line - 1, line, "-\n" if letter == "-" else f"{letter}-\n"))
        elif end - line > WIDTH and start:
            line = start
            edits.append((start - 1, start, "\n"))
        elif word[0].isalpha() and len(word[0]) > 7 and draw.random() < SOFT_HYPHENS:
            at = draw.choice(breaks)
            edits.append((at - 1, at, f"{document.text[at - 1]}\xad"))
    broken = edited(document, edits)
    ligatures = re.finditer("|".join(LIGATURES), broken.text)
    return edited(broken, [(*match.span(), LIGATURES[match[0]]) for match in ligatures])


def measure(tagger, gold):
    labels = sorted(set(gold[0].labels) & set(tagger.card.labels))
    predicted = [found.document for found in tagger.network(labels)(map(Prediction, gold))]
    outcomes = [
        (
            span.score,
            any(span.extents == right.extents and span.label == right.label for right in truth.spans),
        )
        for guess, truth in zip(predicted, gold, strict=True)
        for span in guess.spans
    ]
    kinds = Counter(e.kind for a, b in zip(predicted, gold, strict=True) for e in compare(a.spans, b.spans))
    return score(gold, predicted, labels=gold[0].labels).to_json()["exact"] | {
        "calibration_error": calibration_error(outcomes),
        "edits": kinds.total() - kinds["accepted"],
        "spans": sum(len(document.spans) for document in gold),
    }


def print_table(results):
    print(
        "| Split | F1 | By label | Span edits, of those from nothing | Calibration error |\n|---|---|---|---|---|"
    )
    for name, result in results.items():
        by_label = "; ".join(f"{label} {100 * s['f1']:.1f}" for label, s in result["labels"].items())
        edits = f"{result['edits']} of {result['spans']}, {result['edits'] / result['spans']:.1%}"
        print(
            f"| {name} | {100 * result['micro']['f1']:.1f} | {by_label} | {edits} | {result['calibration_error']:.3f} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--out", type=Path, help="also write the counts to this JSON file")
    arguments = parser.parse_args()
    tagger = Tagger.load(arguments.model, device="cpu")
    splits = {name: list(catalogue.load(name, folder=arguments.data, split="test")) for name in CORPORA}
    splits["bc5cdr, as from a PDF"] = list(map(from_a_pdf, splits["bc5cdr"]))
    splits["bc5cdr, in capitals"] = list(map(in_capitals, splits["bc5cdr"]))
    results = {name: measure(tagger, gold) for name, gold in splits.items()}
    print_table(results)
    if arguments.out:
        stored = {
            "model": tagger.card.id,
            "seed": tagger.card.seed,
            "hardware": hardware(),
            "scores": results,
        }
        arguments.out.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
