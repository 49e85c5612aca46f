"""The negation rules on DIANN's gold disabilities, and what BIOES-V loses of each corpus.

python -m benchmarks.accuracy.negation --data DIR [--test]
"""

import argparse
from collections import Counter
from pathlib import Path

from corpora import catalogue, score
from corpora.text.overlap_scheme import count_lost
from model.rules.negation import NEGATION, SCOPE, mark_negations

LANGUAGES = ("en", "es")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="folder of the publishers' files; downloaded otherwise")
    parser.add_argument("--test", action="store_true", help="score the test split, not train and dev")
    options = parser.parse_args()
    fired, right, expected = Counter(), Counter(), Counter()
    print("| Language | Negated disabilities | Exactly right | Predicted wrongly |\n|---|---|---|---|")
    for language in LANGUAGES:
        documents = catalogue.load(f"diann-{language}", folder=options.data)
        gold = [document for document in documents if (document.split == "test") == options.test]
        marked = [mark_negations(document, language=language) for document in gold]
        counts = score(gold, marked).exact.negated
        print(f"| {language} | {counts.tp + counts.fn} | {counts.tp} | {counts.fp} |")
        for document, prediction in zip(gold, marked, strict=True):
            wanted = {(span.start, span.end, span.label) for span in document.spans}
            for span in (span for span in prediction.spans if span.label in (NEGATION, SCOPE)):
                rule = span.label, span.provenance["rule"]
                fired[rule] += 1
                right[rule] += (span.start, span.end, span.label) in wanted
                expected[rule] += span.score
    print("\n| Label | Rule | Fired | Right | Expected from the scores |\n|---|---|---|---|---|")
    for rule in sorted(fired):
        print(f"| {' | '.join(rule)} | {fired[rule]} | {right[rule]} | {expected[rule]:.1f} |")
    print("\n| Corpus | Spans | Lost by BIOES-V |\n|---|---|---|")
    for name in ("diann-en", "diann-es", "ncbi", "bc5cdr"):
        documents = list(catalogue.load(name, folder=options.data))
        spans = sum(len(document.spans) for document in documents)
        print(f"| {name} | {spans} | {count_lost(documents).total()} |")


if __name__ == "__main__":
    main()
